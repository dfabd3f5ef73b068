// Package observed is the one definition of "differs from live". It says where a
// provider would find a difference that it did not find before a spec changed.
//
// upjet merges initProvider into forProvider on every reconcile. Its SDK and CLI
// clients then ignore each path that only initProvider has, with all that is under
// it; its Framework client ignores nothing. So a path that forProvider gains is
// enforced whole: a list with its length, a map with its keys, and a block with the
// fields that the spec leaves unset.
package observed

import (
	"fmt"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// The three blocks of a managed resource.
var (
	ForProvider  = fieldpath.Of("spec", "forProvider")
	InitProvider = fieldpath.Of("spec", "initProvider")
	AtProvider   = fieldpath.Of("status", "atProvider")
)

// In returns the same place in another of the three blocks.
func In(block, path fieldpath.Path) fieldpath.Path { return block.With(path[len(block):]...) }

// Verdict is the answer to whether a spec differs from the live resource.
type Verdict int

// The verdicts, from the weakest to the strongest.
const (
	Same Verdict = iota
	CannotTell
	Differs
)

// Reason says why a verdict is not Same.
type Reason int

// The reasons. The first three differ, and for the rest only Terraform can tell.
const (
	// OtherValue is a value that the live resource has another of.
	OtherValue Reason = iota + 1
	// Missing is a map's key or a list's item that the live resource lacks.
	Missing
	// Extra is a map's key or a list's item that only the live resource has.
	Extra
	// Unreported is a field that atProvider lacks.
	Unreported
	// Respelled is a value that a StateFunc or DiffSuppressFunc may take as the same.
	Respelled
	// Reordered is a list that is the same if it is a set.
	Reordered
	// Unset is a live value that the spec lacks, which stays only if Terraform computes it.
	Unset
	// InSet is an initProvider value in a list of blocks. upjet ignores it by its index, which a set has none of.
	InSet
	// Unresolved is a reference whose value the live object lacks.
	Unresolved
)

// Verdict returns what a reason amounts to. The zero Reason is Same.
func (r Reason) Verdict() Verdict {
	switch r {
	case 0:
		return Same
	case OtherValue, Missing, Extra:
		return Differs
	}
	return CannotTell
}

// Difference is a place where a spec differs from the live resource, or may.
type Difference struct {
	Reason
	// Path is the value's place in forProvider. Field is the same, or the reference that populates it.
	Path, Field fieldpath.Path
	// LivePath is where the live object was read: in atProvider, or else in forProvider.
	LivePath fieldpath.Path
	// Wanted and Live are the two values. Either may be nil.
	Wanted, Live *jsontree.Node
}

// Problem says what was seen, without the values.
func (d Difference) Problem() string {
	return fmt.Sprintf(map[Reason]string{
		OtherValue: "differs from %s",
		Missing:    "the live object lacks %s",
		Extra:      "the live object also has %s",
		Unreported: "the live object lacks %s, so convgen cannot tell whether it differs",
		Respelled:  "%s spells it differently, and convgen cannot tell whether Terraform takes both as the same",
		Reordered:  "%s has another order, and convgen cannot tell whether that counts for Terraform",
		Unset:      "the live object also has %s, and convgen cannot tell whether Terraform would unset it",
		InSet:      "it differs from %s, and convgen cannot tell whether it is in a set, where upjet ignores nothing",
		Unresolved: "the live object has not resolved it, so convgen cannot tell whether it differs from %s",
	}[d.Reason], d.LivePath)
}

// Modal is "would" for a difference, and "may" for what convgen cannot tell.
func (d Difference) Modal() string {
	if d.Verdict() == CannotTell {
		return "may"
	}
	return "would"
}

// Remedy says how to make the difference go.
func (d Difference) Remedy() string {
	switch d.Reason {
	case Missing:
		return "remove it"
	case Extra, Unset:
		return "add that to the spec, if the cloud still has it"
	case Unreported:
		return "see that the cloud has this value and put it in forProvider yourself, or remove it"
	case Unresolved:
		return "let the provider resolve it first, or remove it"
	}
	return "set it to the live value, or remove it"
}

// Origins finds the place in initProvider that a difference comes from.
type Origins struct{ from, to []fieldpath.Path }

// Add notes where a value or a block of the older initProvider is in the newer forProvider or initProvider.
func (o *Origins) Add(from, to fieldpath.Path) {
	if from.StartsWith(InitProvider) && (to.StartsWith(ForProvider) || to.StartsWith(InitProvider)) {
		o.from, o.to = append(o.from, from), append(o.to, In(ForProvider, to))
	}
}

// Of returns the innermost place that holds a difference's field.
func (o *Origins) Of(d Difference) fieldpath.Path {
	origin, depth := InitProvider, len(ForProvider)
	for i, to := range o.to {
		if len(to) > depth && d.Field.StartsWith(to) {
			origin, depth = o.from[i], len(to)
		}
	}
	return origin
}
