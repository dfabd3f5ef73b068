package manifest

import (
	"io"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/jsontree"
)

// liveObjects are a cluster's. They stay text, since files are migrated in parallel.
type liveObjects struct {
	all   []document.Document
	named map[liveKey][]document.Document
}

type liveKey struct{ group, kind, name string }

func keyOf(object *jsontree.Node) liveKey {
	group, _, _ := strings.Cut(object.Get("apiVersion").Text(), "/")
	return liveKey{group, object.Get("kind").Text(), object.Get("metadata").Get("name").Text()}
}

func loadLive(paths []string, stdin io.Reader) (liveObjects, error) {
	documents, err := document.LoadAll(paths, stdin)
	live := liveObjects{document.Objects(documents), map[liveKey][]document.Document{}}
	for _, d := range live.all {
		object, _ := jsontree.Parse(d.JSON) // documents hold only valid JSON
		live.named[keyOf(object)] = append(live.named[keyOf(object)], d)
	}
	return live, err
}

// checkLive refuses to enforce an initProvider value that the live object does
// not have. It reports whether the live object had something to say on each.
func (e *editor) checkLive(at fieldpath.Path, u *upgrade) (checked bool) {
	settings := u.enforcedSettings()
	if len(settings) == 0 || e.composed {
		return len(settings) == 0
	}
	confirmed, namespace := map[*traveller]bool{}, u.original.Get("metadata").Get("namespace").Text()
	for _, d := range e.live.named[keyOf(u.original)] {
		live, _ := jsontree.Parse(d.JSON) // documents hold only valid JSON
		// A manifest without a namespace may be applied to any.
		if namespace != "" && !u.clusterScoped && namespace != live.Get("metadata").Get("namespace").Text() {
			continue
		}
		live, err := u.withoutInitProvider(live)
		if err != nil {
			e.refuse(at, "its live object at %s is of no use: %v", d.Position, err)
			continue
		}
		for _, t := range settings {
			if where, other := u.contradiction(t.to, live); where != nil {
				e.refuse(at.With(t.from...), "it is %s, but the live object has %s in %s, and in forProvider it would be enforced; set it to the live value, or remove it",
					t.to.In(u.result).Canonical(), other, where)
			} else if t.to.In(live) != nil || observedAt(t.to).In(live) != nil {
				confirmed[t] = true
			}
		}
	}
	return len(confirmed) == len(settings)
}

// withoutInitProvider returns a live object in the target version. Its own initProvider came from Git, so it proves nothing.
func (u *upgrade) withoutInitProvider(live *jsontree.Node) (*jsontree.Node, error) {
	live, err := u.convert(live, u.from)
	if err != nil {
		return nil, err
	}
	if spec := live.Get("spec"); spec.Kind() == jsontree.Object {
		spec.Set("initProvider", nil)
	}
	return u.convert(live, u.target)
}

func observedAt(path fieldpath.Path) fieldpath.Path {
	return atProvider.With(path[len(forProvider):]...)
}

// enforcedSettings returns those that go from initProvider to forProvider.
func (u *upgrade) enforcedSettings() []*traveller {
	return slices.DeleteFunc(slices.Clone(u.travellers), func(t *traveller) bool {
		return !t.isEnforced() || !isSetting(t.to.In(u.result)) || t.from[len(t.from)-1].IsItem()
	})
}

// isSetting is true for a scalar, and for a list of scalars, which moves whole.
func isSetting(value *jsontree.Node) bool {
	if value.Kind() == jsontree.Array {
		value = value.Item(0)
	}
	return value != nil && value.Kind() < jsontree.Array
}

// contradiction returns where a live object has something else than the result at a path under forProvider.
func (u *upgrade) contradiction(path fieldpath.Path, live *jsontree.Node) (where fieldpath.Path, other string) {
	observed := observedAt(path)
	for _, where := range []fieldpath.Path{path, observed} {
		unordered := u.isSet(path) || u.isSet(where)
		if value := where.In(live); value != nil && !slices.Equal(spellings(value, unordered), spellings(path.In(u.result), unordered)) {
			return where, value.Canonical()
		}
	}
	// A field that the provider does not report says nothing, but a map without the key or a shorter list does.
	for end := len(observed) - 1; end > len(atProvider) && observed.In(live) == nil; end-- {
		if outer := observed[:end]; outer.In(live) != nil {
			if observed[end].IsItem() || u.schemaAt(u.target, outer).IsMap() {
				return observed, "nothing"
			}
			break
		}
	}
	return nil, ""
}

func (u *upgrade) isSet(path fieldpath.Path) bool {
	list := u.schemaAt(u.target, path)
	return list != nil && list.Props.XListType != nil && *list.Props.XListType == "set"
}

func spellings(value *jsontree.Node, unordered bool) (texts []string) {
	if value.Kind() != jsontree.Array {
		return []string{spelled(value)}
	}
	for _, item := range value.Items() {
		texts = append(texts, spelled(item))
	}
	if unordered {
		slices.Sort(texts)
	}
	return texts
}
