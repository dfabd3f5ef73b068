package kcl

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// editImports has the models of kinds that move come from their new version.
func (r *rewriter) editImports(plans []*declaration.Plan) {
	targets := map[resource.Type]string{}
	for _, c := range r.observed {
		if c.Upgrade.IsBehind() {
			targets[c.Upgrade.From] = c.Upgrade.To.Version
		}
	}
	for _, plan := range plans {
		r.renameNestedModels(plan)
	}
	for _, f := range r.files {
		for _, i := range f.imports {
			for _, use := range i.uses {
				if i.version != "" && r.versions[use] == "" {
					r.followModel(use, targets)
				}
			}
		}
		added := map[string]string{}
		for _, i := range f.imports {
			r.editImport(i, added)
		}
	}
}

// followModel takes a use that no plan has changed.
func (r *rewriter) followModel(use *expr, targets map[resource.Type]string) {
	t, _, suffix := use.typeOf()
	isInstance := use.parent.is(configExpr) || use.parent.is(callExpr) && use.parent.parent.is(configExpr)
	switch {
	case targets[t] == "" || isInstance && suffix == "" || r.isIgnored(use.start) || r.isIgnored(use.from.start):
	case use.parent == nil && suffix == "" && r.typesOnlyResources(use):
		r.versions[use] = targets[t]
	default:
		r.holdAt(use.start, "%s is a model of %s, and not in a declaration that convgen can follow"+byHand,
			r.source(use.span), t.Version)
	}
}

// typesOnlyResources takes a name in an annotation. KCL makes an instance of any dict that gets the type, and such
// a dict has no plan.
func (r *rewriter) typesOnlyResources(use *expr) bool {
	holder := use.from.file.body.innermost(use.span)
	var values []*expr
	switch isKnown := false; {
	case holder.is(lambdaExpr):
		values = results(holder)
	case holder.is(parenExpr):
		values = holder.args
	case holder.is(assignmentExpr) && holder.variable() != nil:
		if values, isKnown = inputsOf(holder.variable()); !isKnown {
			return false
		}
	default:
		return false
	}
	return !slices.ContainsFunc(values, func(e *expr) bool { return !r.flow.isTraced(e, map[*expr]bool{}) })
}

// renameNestedModels gives the models of a resource's blocks the names that their new paths have.
func (r *rewriter) renameNestedModels(plan *declaration.Plan) {
	paths := newTree(plan).paths
	for declared, u := range plan.Resources {
		declared.Walk(func(n *node) bool {
			for _, model := range r.builder.sites[n].models {
				t, prefix, suffix := model.typeOf()
				from := paths[n][len(paths[declared]):]
				if !u.IsBehind() || t != u.From || suffix != modelName(from) {
					continue
				}
				to := u.Trip(xslices.Map(from, func(s fieldpath.Segment) fieldpath.Segment {
					s.Index = 0
					return s
				})).To
				if u.New.Exactly(to) != nil {
					r.versions[model] = u.To.Version
					r.put(model.name, strings.Replace(prefix, capital(t.Version), capital(u.To.Version),
						1)+t.Kind+modelName(to))
				}
			}
			return true
		})
	}
}

// modelName returns what KCL's generator appends to a kind for a block.
func modelName(path fieldpath.Path) (name string) {
	for _, segment := range path {
		name += capital(cmp.Or(segment.Name, "Items0"))
	}
	return name
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// editImport changes an import if all that is taken from it moves, and otherwise adds one for what does.
// It notes the aliases of the file's new imports by their paths.
func (r *rewriter) editImport(i *imported, added map[string]string) {
	byVersion := xslices.GroupBy(i.uses, func(use *expr) string { return r.versions[use] })
	isFree, more := byVersion[""] == nil, ""
	delete(byVersion, "")
	if len(byVersion) == 0 {
		return
	}
	line := r.lineAt(i.start)
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		path := regexp.MustCompile(`(^|[._])`+i.version+`($|[._])`).ReplaceAllString(i.path, "${1}"+version+"${2}")
		if r.kept(i.file, i.path) != "" && r.kept(i.file, path) == "" {
			r.holdAt(i.start, "the package has the models %s, but not %s; generate those, and run again", i.path, path)
		}
		alias := added[path]
		if known := xslices.Find(i.file.imports, func(other *imported) bool {
			return other.path == path
		}); known != nil {
			alias = known.alias
		}
		if alias == "" {
			alias = r.newAlias(i, version, isFree, added)
			statement := "import " + path
			if added[path] = alias; i.end != i.pathAt.end || !strings.HasSuffix(path, "."+alias) {
				statement += " as " + alias
			}
			if isFree {
				r.put(i.span, statement)
			} else {
				more += r.newline(i.start) + r.indentAt(i.start) + statement
			}
			isFree = false
		}
		for _, use := range byVersion[version] {
			r.put(use.head.span, alias)
		}
	}
	if lines, hasOwn := r.ownLines(i.span); isFree && hasOwn {
		r.put(lines, r.leftComments(lines, r.indentAt(i.start)))
	} else if more != "" {
		r.put(span{line.end, line.end}, more)
	}
}

// newAlias returns one that names no other version, and that the file does not have.
func (r *rewriter) newAlias(i *imported, version string, isFree bool, added map[string]string) string {
	alias := i.alias
	stage := func(version string) string { return strings.TrimLeft(version, "v0123456789") }
	for _, pair := range [][2]string{{i.version, version}, {stage(i.version), stage(version)}} {
		if alias == i.alias && pair[0] != "" {
			alias = strings.Replace(alias, pair[0], pair[1], 1)
			alias = strings.Replace(alias, capital(pair[0]), capital(cmp.Or(pair[1], version)), 1)
		}
	}
	if alias == i.alias && isFree {
		return alias
	} else if alias == i.alias {
		alias += version
	}
	taken := slices.Collect(maps.Values(added))
	i.file.body.walk(func(e *expr) {
		if e.is(nameExpr) && strings.HasPrefix(e.text, alias) {
			taken = append(taken, e.text)
		}
	})
	unique := alias
	for n := 2; slices.Contains(taken, unique) || i.file.importAs(unique) != nil ||
		r.folders[i.file.path].find(unique) != nil; n++ {
		unique = alias + "_" + strconv.Itoa(n)
	}
	return unique
}
