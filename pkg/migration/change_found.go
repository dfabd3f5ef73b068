package migration

import (
	"regexp"
	"strings"

	"github.com/convgen/convgen/internal/crd/compat"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// upjet requires a parameter by a CEL rule, since initProvider may supply it.
var requiredParameter = regexp.MustCompile(`^(\S+)\s+is\s+a\s+required\s+parameter$`)

// changeOf names a list or a map where the change is in its items, and a parameter where a rule requires it.
func changeOf(found compat.Change) Change {
	change := Change{
		Change: ChangeType(found.Type), Detail: found.Detail, Warning: found.Warning,
		Breaking: found.Breaking, CannotTell: found.CannotTell, Witness: witnessOf(found.Witness),
	}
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
	return change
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
