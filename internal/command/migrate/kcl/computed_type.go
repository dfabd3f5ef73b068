package kcl

import (
	"maps"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
)

// option is a text that an expression gives when some conditions, by their text, hold or do not.
type option struct {
	text string
	when map[string]bool
}

// ComputedTypes lists the declarations that choose their apiVersion or kind, where a choice is behind.
func (p *Package) ComputedTypes(m declaration.Migration) (found finding.List, err error) {
	for _, n := range p.Declarations() {
		if _, isTyped := n.Type(); isTyped {
			continue
		}
		optionsOf := func(name string) []option {
			entries := xslices.Unique(xslices.Map(n.Named(name), func(field *node) *expr {
				return p.builder.sites[field].entry
			}))
			return xslices.FlatMap(entries, func(entry *expr) []option { return p.optionsOf(entry, 0) })
		}
		line := n.Named("apiVersion")[0].Line
		for _, o := range joinOptions(optionsOf("apiVersion"), "/", optionsOf("kind")) {
			parts := strings.Split(o.text, "/")
			if len(parts) != 3 || p.isIgnored(p.lineStarts[line-1]) {
				continue
			}
			t := resource.Type{Group: parts[0], Version: parts[1], Kind: parts[2]}
			u, err := m.Upgrade(t)
			if err != nil {
				return nil, err
			} else if u.IsBehind() {
				found = append(found, finding.OldMention.At(finding.Place{Line: line, Kind: t.Name()},
					"may name "+t.Version+" of "+t.Name()+", in KCL that computes its type",
					"give that kind a declaration of its own, and run again"))
			}
		}
	}
	return xslices.Unique(found), nil
}

// optionsOf returns those that the text shows.
func (p *Package) optionsOf(e *expr, depth int) (options []option) {
	const mostLevels = 6
	inner := func(e *expr) []option { return p.optionsOf(e, depth+1) }
	switch {
	case e == nil || depth > mostLevels:
	case (e.is(entryExpr) || e.is(assignmentExpr) || e.is(parenExpr)) && e.args != nil:
		options = inner(e.args[0])
		for arm := e.parent; arm.is(armExpr); arm = arm.parent.parent {
			for _, other := range arm.parent.args[:slices.Index(arm.parent.args, arm)+1] {
				options = joinOptions(options, "", p.given(other.head, other == arm))
			}
		}
	case e.is(ternaryExpr):
		for i, arm := range e.args {
			options = append(options, joinOptions(inner(arm), "", p.given(e.head, i == 0))...)
		}
	case e.is(stringExpr):
		pieces, _ := e.pieces()
		options = []option{{text: pieces[0]}}
		for i, hole := range e.args {
			options = joinOptions(joinOptions(options, "", inner(hole)), "", []option{{text: pieces[i+1]}})
		}
	case e.is(binaryExpr, "+"):
		options = joinOptions(inner(e.args[0]), "", inner(e.args[1]))
	case e.variable() != nil:
		options = xslices.FlatMap(e.variable().definitions, inner)
	}
	return options
}

// given returns the empty text, for when a condition is as said. That of an else is nil.
func (p *Package) given(condition *expr, holds bool) []option {
	switch {
	case condition == nil:
		return []option{{}}
	case condition.is(unaryExpr, "not"):
		return p.given(condition.args[0], !holds)
	}
	return []option{{when: map[string]bool{p.source(condition.span): holds}}}
}

// joinOptions returns the pairs whose conditions agree, up to a number that no real program has.
func joinOptions(firsts []option, separator string, seconds []option) (joined []option) {
	const most = 64
	for _, a := range firsts {
		for _, b := range seconds {
			when, agrees := map[string]bool{}, len(joined) < most
			maps.Copy(when, a.when)
			for condition, holds := range b.when {
				earlier, has := when[condition]
				when[condition], agrees = holds, agrees && (!has || earlier == holds)
			}
			if agrees {
				joined = append(joined, option{a.text + separator + b.text, when})
			}
		}
	}
	return joined
}
