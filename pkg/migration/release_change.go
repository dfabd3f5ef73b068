package migration

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/convgen/convgen/internal/crd/compat"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// ReleaseChange is a change with what shows it.
type ReleaseChange struct {
	Change
	// Kind is Kind.group.
	Kind string `json:"kind"`
	// CannotTell says that the change counts as breaking only because nothing shows it to be safe.
	CannotTell bool `json:"cannotTell,omitempty"`
	// Witness is nil where none was found, and for a change that no single object shows.
	Witness *Witness `json:"witness,omitempty"`
	_       struct{}
}

// Witness is an object that the earlier release accepts and this one does not
// take alike, as the API server's own code has confirmed.
type Witness struct {
	Object json.RawMessage `json:"object"`
	// Update, if it is set, is what the stored Object is changed to.
	Update json.RawMessage `json:"update,omitempty"`
	// Result is rejected, pruned or changed. Message has the API server's error, or the values.
	Result  string `json:"result"`
	Message string `json:"message"`
	// SparedUntil says that ratcheting lets such a stored object be updated, until the value at this path changes.
	SparedUntil string `json:"sparedUntil,omitempty"`
	_           struct{}
}

func withoutWitnesses(changes ...Change) []ReleaseChange {
	return xslices.Map(changes, func(c Change) ReleaseChange { return ReleaseChange{Change: c} })
}

// upjet requires a parameter by a CEL rule, since initProvider may supply it.
var requiredParameter = regexp.MustCompile(`^(\S+)\s+is\s+a\s+required\s+parameter$`)

// changeOf names a list or a map where the change is in its items, and a parameter where a rule requires it.
func changeOf(found compat.Change) ReleaseChange {
	change := Change{Change: ChangeType(found.Type), Detail: found.Detail, Breaking: found.Breaking}
	change.Warning = found.Warning
	path := found.Path
	for len(path) > 0 && path[len(path)-1].Kind != fieldpath.Field {
		inner := "in values: "
		if path[len(path)-1].IsItem() {
			inner = "in items: "
		}
		path, change.Detail = parentOf(path), strings.TrimSuffix(inner+change.Detail, ": ")
	}
	change.Path = path.String()
	if match := requiredParameter.FindStringSubmatch(found.Message); match != nil && !found.CannotTell {
		change.Path = "spec.forProvider." + strings.TrimPrefix(match[1], "spec.forProvider.")
		change.Change, change.Detail = NewlyRequired, "by a validation rule"
	}
	return ReleaseChange{Change: change, CannotTell: found.CannotTell, Witness: witnessOf(found.Witness)}
}

func witnessOf(found *compat.Witness) *Witness {
	if found == nil {
		return nil
	}
	w := &Witness{Object: []byte(found.Object), Result: found.Result, Message: found.Message}
	if found.Update != "" {
		w.Update = []byte(found.Update)
	}
	if found.Spared {
		w.SparedUntil = found.Until.String()
	}
	return w
}
