package manifest

import (
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/namespaced"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

var (
	secretNamespace = namespaced.SecretPath.Child("namespace")
	// clusterSettings are those that namespaced kinds lack, and that counterpart judges where they are computed.
	clusterSettings = []fieldpath.Path{namespaced.DeletionPath, secretNamespace}
)

// counterpart takes an upgraded resource of a Composition on to its namespaced kind, with its patches.
func (e *editor) counterpart(at fieldpath.Path, u *upgrade, patches []patch) *jsontree.Node {
	var open []fieldpath.Path
	for _, p := range patches {
		e.adaptPatch(u, p)
		if p.writes {
			open = append(open, p.to)
		}
	}
	for _, path := range e.built.Unknown {
		if !path.StartsWith(at) {
			continue
		}
		inside := path[len(at):]
		open = append(open, inside)
		switch {
		case namespaced.DeletionPath.StartsWith(inside):
			e.refuse(finding.UnclearPolicy, path, "this computes a deletionPolicy, which namespaced kinds lack; "+
				"compute managementPolicies from it: %s", namespaced.PoliciesByDeletion())
		case slices.Equal(inside, secretNamespace):
			e.warnOfSecret(path)
		case slices.Equal(inside, namespaced.ConfigPath) && inside.In(u.result) == nil:
			e.refuse(finding.PatchChanges, path, "the counterpart needs a kind in this; compute only its name")
		}
	}
	next, found := u.pair.Counterpart(u.result, open)
	for _, f := range found {
		path, _ := fieldpath.Parse(f.Path) // nil stands for the whole object
		e.report(at.With(path...), f)
	}
	return next
}

// fitsCounterpart reports whether a value at a path of the target means the same in the namespaced kind, if any.
func (k *kind) fitsCounterpart(path fieldpath.Path) bool {
	return k.pair == nil || k.pair.Schema.Exactly(path).Covers(k.schemaAt(k.target, path))
}

// adaptPatch replaces a patch of a setting that the namespaced kinds spell in another way.
func (e *editor) adaptPatch(u *upgrade, p patch) {
	if u.fitsCounterpart(p.to) {
		return
	}
	isWhole := p.writes && p.list != nil && p.replacement == nil && p.holder.Get("transforms").Len() == 0
	own := pointer{p.use, len(p.current) - len(p.to)}
	switch {
	case p.writes && p.list != nil && slices.Equal(p.to, namespaced.DeletionPath):
		copied, transform := p.holder.Clone(), jsontree.NewObject()
		transform.Set("type", jsontree.NewString("map"))
		transform.Set("map", namespaced.PoliciesByDeletion())
		transforms := append(slices.Clone(copied.Get("transforms").Slice()), transform)
		copied.Set("transforms", jsontree.NewArray(transforms...))
		copied.Set("toFieldPath", jsontree.NewString(crossplaneText(p.current[:own.depth].With(policiesPath...))))
		if p.merge != nil {
			e.refuse(finding.PatchChanges, p.at, "%s: this would merge lists of policies; remove its policy", p.text)
		}
		p.replacement = jsontree.NewArray(copied)
	case p.writes && p.list != nil && p.replacement == nil && slices.Equal(p.to, secretNamespace):
		p.replacement = jsontree.NewArray()
		e.warnOfSecret(p.at)
	case isWhole && (slices.Equal(p.to, namespaced.ConfigPath) || slices.Equal(p.to, namespaced.SecretPath)):
		own.replaceBy([]patch{{origin: origin{p.to.Child("name"), p.to.Child("name")}}})
		if slices.Equal(p.to, namespaced.SecretPath) {
			e.warnOfSecret(p.at)
		}
	case len(p.to) > 1 && p.to[len(p.to)-1].Name == "namespace":
		e.refuse(finding.SecretNamespace, p.at, "%s: a namespaced object can use only Secrets in its own namespace; "+
			"have the Secret in %s, and write that into the base in place of this patch", p.text, e.Namespace)
	default:
		e.refuse(finding.PatchChanges, p.at, "%s: %s lacks this, or a part of it; patch single fields that it has",
			p.text, u.pair.Name())
	}
}

func (e *editor) warnOfSecret(at fieldpath.Path) {
	isHere := func(other problem) bool { return slices.Equal(other.path, at) }
	if !slices.ContainsFunc(e.pinned, isHere) { // a patch set has several users
		moved := finding.SecretNamespace.Atf(finding.Place{}, "the counterpart writes its Secret in %s, whatever "+
			"namespace this gives; point its readers there", e.Namespace)
		e.pinned = append(e.pinned, problem{moved.AsWarning(), at})
	}
}
