package bump

import (
	"strings"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// validation has the members of a validation rule that can name a field. A CRD
// and a kubebuilder marker spell them alike. A member that is "" is left out.
type validation struct{ rule, messageExpression, fieldPath string }

func (v *validation) members() map[string]*string {
	return map[string]*string{"rule": &v.rule, "messageExpression": &v.messageExpression, "fieldPath": &v.fieldPath}
}

// carry returns the validation at a path as the new version has it. bump and
// prune both call it, so that controller-gen writes the CRD that bump wrote.
func (v validation) carry(at fieldpath.Path, removed celrule.Removed) (validation, celrule.Result) {
	result := celrule.Carry(v.rule, at, removed)
	v.rule = result.Rule
	if v.messageExpression != "" && celrule.NamesRemoved(v.messageExpression, at, removed) {
		v.messageExpression = "" // the API server falls back on the message
	}
	blamed, err := fieldpath.Parse(strings.TrimPrefix(v.fieldPath, "."))
	if err == nil && len(blamed) > 0 && removed.Covers(at.With(blamed...)) {
		if len(at) < len(observed.InitProvider) {
			v.fieldPath = strings.Replace(v.fieldPath, "initProvider", "forProvider", 1)
		} else {
			v.fieldPath = "" // it cannot lead out of initProvider
		}
	}
	return v, result
}

func underInitProvider(entry lock.Entry) []fieldpath.Path {
	return xslices.Map(entry.Paths(), func(p fieldpath.Path) fieldpath.Path { return observed.InitProvider.With(p...) })
}
