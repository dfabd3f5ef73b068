package typed

import (
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Only returns the item of a list of one, and nil for no list. Any other length
// is the engine's to save.
func Only[T any](h *Hop, list []T) *T {
	if len(list) == 1 {
		return &list[0]
	}
	if list != nil {
		h.UseEngine()
	}
	return nil
}

// Save stashes a field that the other version lacks.
func Save[T any](h *Hop, path string, value T) {
	put(h, record.Saved, path, value)
}

// Restore fills a field from its stash, if it has one.
func Restore[T any](h *Hop, path string, field *T) {
	take(h, record.Saved, path, field)
}

// State is how a forProvider field stands in a move.
type State uint8

const (
	absent State = iota
	zero
	inForce
)

// Value returns the state of an optional value.
func Value[T comparable](value *T) State {
	switch {
	case value == nil:
		return absent
	case empty.Scalar(*value):
		return zero
	}
	return inForce
}

// Reference returns the state of a reference or a selector, which is never empty.
func Reference[T any](reference *T) State {
	if reference == nil {
		return absent
	}
	return inForce
}

// List returns the state of a list that is left out of JSON when it is empty.
func List[T any](list []T) State {
	if len(list) == 0 {
		return absent
	}
	return inForce
}

// InForce reports whether forProvider sets any member of a unit.
func InForce(unit ...State) bool {
	return strongest(unit) == inForce
}

func strongest(unit []State) (state State) {
	for _, member := range unit {
		state = max(state, member)
	}
	return state
}

// Moves reports whether a unit that initProvider has wins, and records that.
func (h *Hop) Moves(path string, unit ...State) bool {
	switch strongest(unit) {
	case inForce:
		return false
	case zero:
		h.UseEngine()
	default:
		h.outgoing.Put(record.Moved, path, record.True)
	}
	return true
}

// Returns reports whether a unit had moved, and is still there to go back.
func (h *Hop) Returns(path string, unit ...State) bool {
	return h.incoming.Len() > 0 && h.incoming.Take(record.Moved, []byte(path)) != "" && strongest(unit) != absent
}

// Lose saves an initProvider value that lost.
func Lose[T any](h *Hop, path string, value T) {
	put(h, record.Lost, path, value)
}

// Regain restores a value that lost, if there is one.
func Regain[T any](h *Hop, path string, field *T) {
	take(h, record.Lost, path, field)
}

func put(h *Hop, mark record.Mark, path string, value any) {
	if text, ok := value.(*string); ok && text != nil {
		h.outgoing.Put(mark, path, jsontree.NewString(*text).String())
		return
	}
	tree, err := jsontree.Marshal(value)
	if err != nil {
		h.UseEngine() // which reports it
	} else if tree.Kind() != jsontree.Null {
		h.outgoing.Put(mark, path, tree.Canonical())
	}
}

func take[T any](h *Hop, mark record.Mark, path string, field *T) {
	if h.incoming.Len() == 0 {
		return
	}
	text := h.incoming.Take(mark, []byte(path))
	if text == "" {
		return
	}
	strictErrs, err := kjson.UnmarshalStrict([]byte(text), field)
	if err != nil || len(strictErrs) > 0 || strings.Contains(text, "null") {
		h.UseEngine() // which keeps the part that fits
	}
}
