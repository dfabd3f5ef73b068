package validation

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/convgen/convgen/internal/crd/celrule"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crd/validator"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// withPatchedBlocks returns the manifest's JSON with the blocks that its patches make on their way.
func (m Manifest) withPatchedBlocks() []byte {
	if len(m.Patched) == 0 {
		return m.Value.Append(nil)
	}
	value := m.Value.Clone()
	for _, path := range m.Patched {
		if last := len(path) - 1; last > 0 && !path[last].IsItem() && path[:last].In(value) == nil {
			set(value, path[:last], jsontree.NewObject())
		}
	}
	return value.Append(nil)
}

// unknowns are the places where the API server may not get what a manifest has.
type unknowns struct {
	Manifest
	schema       *schema.Node
	defaulted    *jsontree.Node
	placeholders []fieldpath.Path
	// malformed are missing, or of another type. The API server would run no rule beside them.
	malformed []fieldpath.Path
	// alternatives match no branch of a oneOf or the like. The errors in them are those of just one branch.
	alternatives []violation
}

const (
	byPatch       = "a patch puts that right"
	byPlaceholder = "a placeholder's value puts that right"
	byCompletion  = "what completes the object puts that right"
	byCorrection  = "correcting its other errors puts that right"
)

// weigh marks the violations that need not be the finished object's.
func (m Manifest) weigh(found []violation, root *schema.Node, defaulted validator.Object) {
	u := unknowns{Manifest: m, schema: root}
	u.defaulted, _ = jsontree.Marshal(defaulted) // it came from JSON
	if metadata := m.Value.Get("metadata"); metadata.Get("name") == nil {
		u.Patched = append(slices.Clone(m.Patched), fieldpath.Of("metadata", "name"))
	}
	fieldpath.Path{}.Walk(m.Value, func(path fieldpath.Path, value *jsontree.Node) bool {
		if HasPlaceholder(value.Text()) || isComputedKey(path[len(path)-1].Name) {
			u.placeholders = append(u.placeholders, path)
		}
		return true
	})
	for _, v := range found {
		if v.is(field.ErrorTypeRequired, field.ErrorTypeTypeInvalid) {
			u.malformed = append(u.malformed, v.path)
		}
		if v.is(field.ErrorTypeInvalid) && v.err.Field == noField {
			u.alternatives = append(u.alternatives, v)
		}
	}
	for i := range found {
		v := &found[i]
		if v.operands == nil {
			v.filled = v.isMissing() && overlapsAny(v.path, u.Patched)
			v.doubt = u.doubtOfValue(*v)
		}
		for _, operand := range v.operands {
			v.filled = v.filled || overlapsAny(operand.Path, u.Patched) && operand.Path.In(u.defaulted) == nil
			if v.doubt == "" && !operand.Old {
				v.doubt = u.doubtOfOperand(operand)
			}
		}
	}
}

func (u unknowns) doubtOfValue(v violation) string {
	if v.err == nil {
		if isComputedKey(v.path[len(v.path)-1].Name) {
			return byPlaceholder
		}
		return ""
	}
	for _, outer := range u.alternatives {
		if doubt := u.doubtAt(outer.path, overlapsAny); doubt != "" && v.path.StartsWith(outer.path) {
			return doubt
		}
	}
	switch {
	case !withinAny(v.path, u.Patched) && failsAnyway(v, v.path.In(u.Value).Text(), u.schema.Exactly(v.path)):
		return ""
	case v.is(field.ErrorTypeTypeInvalid, field.ErrorTypeTooMany): // nothing inside the value changes that
		return u.doubtAt(v.path, withinAny)
	case v.is(field.ErrorTypeDuplicate) && len(v.path) > 0:
		return u.doubtAt(v.path[:len(v.path)-1], overlapsAny)
	case u.Incomplete && !isScalar(v.path.In(u.defaulted)):
		return byCompletion
	}
	return u.doubtAt(v.path, overlapsAny)
}

func (u unknowns) doubtAt(path fieldpath.Path, touches func(fieldpath.Path, []fieldpath.Path) bool) string {
	switch {
	case touches(path, u.Patched):
		return byPatch
	case touches(path, u.placeholders):
		return byPlaceholder
	}
	return ""
}

func (u unknowns) doubtOfOperand(operand celrule.Operand) string {
	path, value := operand.Path, operand.Path.In(u.defaulted)
	if slices.Contains(path, fieldpath.EveryItem) {
		value = nil // one item does not speak for all
	}
	switch {
	case withinAny(path, u.malformed):
		return cmp.Or(u.doubtAt(path, withinAny), byCorrection)
	case u.Incomplete && !isScalar(value):
		return byCompletion
	case !operand.Shallow && overlapsAny(path, u.malformed):
		return cmp.Or(u.doubtAt(path, overlapsAny), byCorrection)
	case !operand.Shallow:
		return u.doubtAt(path, overlapsAny)
	case value == nil && overlapsAny(path, u.Patched), !isScalar(value) && withinAny(path, u.Patched):
		return byPatch
	}
	return ""
}

func isScalar(value *jsontree.Node) bool { return value != nil && value.Kind() < jsontree.Array }
