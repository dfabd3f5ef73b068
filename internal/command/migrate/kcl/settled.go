package kcl

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// SettledPaths returns the lines whose paths are all known to be in a certain resource, so that no search need guess.
func (p *Package) SettledPaths() []int {
	isKnown, types := map[*expr]bool{}, map[string]bool{}
	for _, declared := range p.builder.roots {
		if _, isTyped := declared.node.Type(); isTyped && declared.isResource() {
			types[p.NameOf(declared.node)] = true
			declared.node.Walk(func(n *node) bool {
				isKnown[p.builder.sites[n].entry] = true
				return true
			})
		}
	}
	for _, c := range p.observed {
		types[c.Name] = types[c.Name] || c.Upgrade != nil
	}
	for at, all := range xslices.GroupBy(p.flow.reads, func(s sighting) *expr { return s.at }) {
		isKnown[at] = !slices.ContainsFunc(all, func(s sighting) bool {
			isNested := slices.Contains(s.path, fieldpath.Segment{Name: "manifest"})
			return isNested || s.root == nil && (s.name == "" || !types[s.name]) ||
				s.root != nil && p.planned[s.root.node] == nil && p.isBehind(s.root)
		})
	}
	isSettled := map[int]bool{}
	for _, f := range p.files {
		f.body.walk(func(e *expr) {
			if !namesProviderBlock(e) {
				return
			}
			key := e
			for key.parent.is(selectorExpr) {
				key = key.parent
			}
			line := p.line(max(e.start, e.name.start))
			known := isKnown[e] || isKnown[e.parent] && !e.parent.is(entryExpr) ||
				key.parent.head == key && isKnown[key.parent]
			earlier, isSeen := isSettled[line]
			isSettled[line] = known && (earlier || !isSeen)
		})
	}
	return linesOf(isSettled)
}

var versionText = regexp.MustCompile(`\bv\d+(?:(?:alpha|beta)\d+)?\b`)

// SettledVersions returns the lines whose one version is only that of declarations, whose plans see to it.
func (p *Package) SettledVersions() []int {
	isSettled := map[int]bool{}
	for _, declared := range p.builder.roots {
		_, isTyped := declared.node.Type()
		for _, version := range declared.node.Named("apiVersion") {
			if s := p.builder.sites[version]; s.value.is(stringExpr) {
				line := p.line(s.value.start)
				earlier, isSeen := isSettled[line]
				isSettled[line] = (earlier || !isSeen) && isTyped && declared.isResource() &&
					p.obstacleOn(s.route) == "" &&
					len(versionText.FindAllString(p.source(p.lineAt(s.value.start)), 2)) == 1
			}
		}
	}
	return linesOf(isSettled)
}

func linesOf(is map[int]bool) []int {
	maps.DeleteFunc(is, func(_ int, is bool) bool { return !is })
	return slices.Sorted(maps.Keys(is))
}

// namesProviderBlock looks for forProvider, initProvider and atProvider, by which a search finds paths.
func namesProviderBlock(e *expr) bool {
	if e.is(stringExpr) {
		pieces, _ := e.pieces()
		return strings.Contains(strings.Join(pieces, ""), "Provider")
	}
	return (e.is(selectorExpr) || e.is(nameExpr)) && strings.HasSuffix(e.text, "Provider")
}

// isBehind is true for a root whose type is not known, too.
func (p *Package) isBehind(declared *root) bool {
	t, isTyped := declared.node.Type()
	return !isTyped || slices.ContainsFunc(p.observed, func(c declaration.Composed) bool {
		return c.Upgrade.IsBehind() && c.Upgrade.From == t
	})
}
