// Package celrule carries a CRD's CEL validation rules over to a version in which
// fields have moved from initProvider to forProvider.
//
// A test for a removed field becomes false. That is right only where the rule
// accepts the field in either block, so each result is checked: the new text must
// judge a converted object as the old text judged its source.
package celrule

import (
	"errors"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Result is what becomes of a rule.
type Result struct {
	// Rule is the text for the new version, or "" if the rule goes. Where there is
	// a Problem, it is what the first release made of the rule.
	Rule string
	// Problem says why Rule does not mean what the old rule meant.
	Problem error
	// Stricter is set for a rule about forProvider that stays as it is, and may
	// refuse a value that has moved there.
	Stricter bool
}

// Carry returns what becomes of the rule at a path. All paths start at the
// object's root, and have [*] for each list.
func Carry(text string, at fieldpath.Path, removed Removed) Result {
	old, err := parse(text, at)
	if err != nil {
		return Result{Rule: text, Problem: err}
	}
	next := &rule{text, at, factory.CopyExpr(old.root), old.info}
	edited := next.unset(removed)
	if field := removed.namedBy(next); field != nil {
		return Result{Problem: fmt.Errorf("it reads %s", field)}
	}
	if !edited {
		return keep(old, removed)
	}
	// The check runs on the text that gets written, not on the tree that it came from.
	next, err = next.simplified()
	if err != nil {
		return Result{Problem: err}
	}
	result := Result{Rule: next.text, Problem: checkEdit(old, next, removed)}
	if isLiteral(next.root, true) {
		result.Rule = ""
	}
	return result
}

func keep(r *rule, removed Removed) Result {
	uses := r.uses()
	result := Result{Rule: r.text, Problem: removed.checkWholeBlocks(uses)}
	affected := slices.ContainsFunc(uses, removed.changes) || len(r.at) > blockDepth && removed.Affects(r.at)
	if result.Problem != nil || !affected || compare(r, r, removed).acceptsAll {
		return result
	}
	if slices.ContainsFunc(uses, func(u use) bool { return len(u.path) > blockDepth && removed.Overlaps(u.path) }) {
		result.Problem = errRefuses
	} else {
		result.Stricter = true
	}
	return result
}

var errRefuses = errors.New("it could refuse an object that is valid now, once its values are in forProvider")

func checkEdit(old, next *rule, removed Removed) error {
	if err := removed.checkWholeBlocks(old.uses()); err != nil {
		return err
	}
	switch found := compare(old, next, removed); {
	case !found.acceptsAll:
		return errRefuses
	case !found.refusesAll:
		return errors.New("it would no longer restrict the values that move to forProvider")
	case old.isTransition() && !next.isTransition() && !isLiteral(next.root, true):
		return errors.New("it would no longer use oldSelf, and so also run at creation")
	}
	return nil
}

// NamesRemoved reports whether an expression at a path names a removed field, so
// that it would not compile in the new version.
func NamesRemoved(expression string, at fieldpath.Path, removed Removed) bool {
	r, err := parse(expression, at)
	return err == nil && removed.namedBy(r) != nil
}
