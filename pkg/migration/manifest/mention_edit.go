package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// mostNamed is how many changes a remedy names for a value that the text does not show.
const mostNamed = 8

// editsFor tells a person what to do about a line that names an old version.
func (f *search) editsFor(v mention.Version, k *kind) (string, error) {
	remedy := "change it to " + k.target
	if strings.Contains(f.Lines[v.Line], k.Group+"/"+v.Name) {
		remedy = "write " + k.Group + "/" + k.target
	}
	if !slices.Contains(k.versions, v.Name) {
		return remedy + "; to see what else changes, " + k.askForRelease(v.Name), nil
	}
	if f.what == aPatch { // its paths have findings of their own
		return remedy, nil
	}
	root, offset := f.Declaration(v.Line, k.Name())
	isReference := func(n *declaration.Node) bool { return n.Name == "name" || strings.HasPrefix(n.Name, "resource") }
	switch {
	case root != nil && root.Named("spec") == nil && slices.ContainsFunc(root.Children, isReference):
		return remedy, nil
	case root == nil || root.Named("spec") == nil:
		return finding.Join("; ", remedy, f.changedFields(k, v.Name)), nil
	}
	plan, err := declaration.NewPlan(root, migrator{f.run, f.source.Path})
	if err != nil {
		return "", err
	}
	offset += f.firstLine - 1
	edits := slices.DeleteFunc(slices.Clone(plan.Edits), func(e declaration.Edit) bool {
		return e.Op == declaration.Convert && e.Change.Size() > mostNamed/2
	})
	isOpen, steps := len(edits) < len(plan.Edits), declaration.Steps(edits, offset)
	for _, found := range plan.Found {
		switch {
		case found.Code == finding.HeldBack && strings.Contains(found.Problem, "does not show"):
			isOpen = true
		case found.Code == finding.HeldBack, found.Code == finding.ValueLost:
			problem := strings.TrimPrefix(found.Problem, "it stays as it is, since ")
			steps += fmt.Sprintf("; line %d: %s", found.Line+offset, finding.Join(": ", found.Path, problem))
		}
	}
	if len(edits) == 0 {
		steps, isOpen = remedy, true
	}
	if isOpen {
		steps = finding.Join("; ", steps, f.changedFields(k, v.Name))
	}
	return steps, nil
}

// changedFields says what becomes of the fields whose names the text has, or is "".
func (f *search) changedFields(k *kind, from string) string {
	key := [2]string{k.Name(), from}
	if text, isKnown := f.changed[key]; isKnown {
		return text
	}
	var changes []string
	var visit func(block fieldpath.Path)
	visit = func(block fieldpath.Path) {
		if k.schemaAt(from, block).IsList() {
			block = block.Item(0)
		}
		for _, name := range k.schemaAt(from, block).Names() {
			if len(changes) > mostNamed || len(block) > 0 && !f.HasWord(name) {
				continue
			}
			path := block.Child(name)
			change, goesOn := k.changeOf(path, from)
			if change != "" {
				changes = append(changes, path.Names().String()+" "+change)
			}
			if goesOn {
				visit(path)
			}
		}
	}
	visit(nil)
	if len(changes) > mostNamed {
		changes[mostNamed] = "and more"
	}
	if changes != nil {
		f.changed[key] = "of the fields that the text names, " + strings.Join(changes, ", ")
	} else {
		f.changed[key] = ""
	}
	return f.changed[key]
}

// changeOf says what becomes of a field apart from its block, and whether what is in it may change too.
func (k *kind) changeOf(path fieldpath.Path, from string) (change string, goesOn bool) {
	last := len(path) - 1
	trip, block := k.Trip(path, from, k.target), k.Trip(path[:last], from, k.target).To
	old, next := k.schemaAt(from, path), k.schemaAt(k.target, trip.To)
	switch {
	case trip.Computed:
		return "becomes " + listed(trip.Places()) + " by a rule", false
	case next == nil:
		return "is gone", false
	case !slices.Equal(trip.To.Names(), block.Child(path[last].Name).Names()):
		return "moves to " + trip.To.String(), true
	case trip.To[len(trip.To)-1].IsItem():
		return "is a list of one", true
	case old.IsList() && !next.IsList():
		return "is no longer a list", true
	case old.IsScalar() && !next.Covers(old):
		return "is " + next.Describe(), false
	case old.IsScalar() && trip.Rewritten:
		return "has other values", false
	}
	return "", true
}

// newPath tells a person what to write in the place of a path that only an old version has.
func (k *kind) newPath(path fieldpath.Path) string {
	if slices.Equal(path, singlePath) {
		return "write " + policiesPath.String() + ", which is a list of other values"
	}
	for _, from := range slices.Backward(k.versions) {
		if !k.isBehind(from) || k.schemaAt(from, path) == nil {
			continue
		}
		switch trip := k.Trip(path, from, k.target); {
		case trip.Surplus:
			return "remove it, since only the first item has a place"
		case trip.Computed:
			return "use " + listed(trip.Places()) + ", which a rule computes from it"
		case k.schemaAt(k.target, trip.To) == nil:
			return "remove it"
		case path[len(path)-1].IsItem() && !trip.To[len(trip.To)-1].IsItem():
			return "use " + trip.To.String() + ", which is the item itself"
		case trip.Rewritten || !k.schemaAt(k.target, trip.To).Covers(k.schemaAt(from, path)):
			return "use " + trip.To.String() + ", whose value has another form"
		default:
			return "use " + trip.To.String()
		}
	}
	return "change it by hand"
}
