package bump

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	// etcdLimit is the default of etcd's --max-request-bytes. The API server stores a
	// CRD as compact JSON in one request, and so Crossplane's ManagedResourceDefinition.
	etcdLimit = 1536 << 10
	// clusterAdds is room for what the file lacks: the webhook's settings with their
	// CA bundle, owner references, status and managedFields. Those list no versions,
	// so they do not grow with the schema.
	clusterAdds = 8 << 10
	nearLimit   = etcdLimit * 3 / 4
)

// checkSize refuses a version with which the CRD could not be installed, and warns when that comes near.
func (b *kindBump) checkSize(version *jsontree.Node) (warnings finding.List, err error) {
	size := storedSize(b.crd.JSON) + storedSize(version.String()) + clusterAdds
	if size < nearLimit {
		return nil, nil
	}
	problem := fmt.Sprintf("%s: with %s, its CRD takes about %d KiB in etcd, whose default limit is %d KiB",
		b.Kind, b.To, size>>10, etcdLimit>>10)
	remedy := "shorten its descriptions"
	if len(b.crd.Versions) > 1 {
		remedy = fmt.Sprintf("remove %s first, or %s", b.crd.Versions[0], remedy)
	}
	if size > etcdLimit {
		return nil, b.crd.Errorf("%s, so the provider could not be installed; %s, "+
			"or leave the kind out by exempting its fields with immutable.exempt in the config", problem, remedy)
	}
	at := finding.Place{File: b.crd.File, Line: b.crd.Line, Kind: b.Kind}
	return finding.List{finding.CRDSize.At(at, problem, "to leave room for new fields, "+remedy).AsWarning()}, nil
}

// storedSize measures JSON as the API server writes it, where each of <, > and & takes six bytes.
func storedSize(text string) int {
	var compact, escaped bytes.Buffer
	_ = json.Compact(&compact, []byte(text)) // documents hold only valid JSON
	json.HTMLEscape(&escaped, compact.Bytes())
	return escaped.Len()
}
