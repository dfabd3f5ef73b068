package manifest

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/fieldpath"
	"github.com/convgen/convgen/internal/fullid"
	"github.com/convgen/convgen/internal/jsontree"
	"github.com/convgen/convgen/internal/observed"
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
		object := observed.Object{Value: live, Schema: u.schemas[u.target].Props}
		for _, t := range settings {
			setting, where := t.to.In(u.result), t.to
			verdict := object.Compare(t.to, setting)
			if verdict != observed.Differs {
				where, verdict = observed.In(atProvider, t.to), max(verdict, object.Observed(t.to, setting))
			}
			switch verdict {
			case observed.Agrees:
				confirmed[t] = true
			case observed.Differs:
				e.refuse(at.With(t.from...), "it is %s, but the live object has %s in %s, and in forProvider it would be enforced; set it to the live value, or remove it",
					setting.Canonical(), cmp.Or(where.In(live).Canonical(), "nothing"), where)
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

// enforcedSettings returns those that go from initProvider to forProvider.
func (u *upgrade) enforcedSettings() []*traveller {
	return slices.DeleteFunc(slices.Clone(u.travellers), func(t *traveller) bool {
		return !t.isEnforced() || !observed.IsSetting(t.from, t.to.In(u.result))
	})
}

// reviewID reports a full ID that is kept, loses a part, or is not the live object's.
func (e *editor) reviewID(at fieldpath.Path, u *upgrade) {
	for _, hop := range u.idHops {
		namespace := u.original.Get("metadata").Get("namespace").Text()
		live := slices.DeleteFunc(valuesOf(e.live.named[keyOf(u.original)], nil), func(live *jsontree.Node) bool {
			return e.composed || namespace != "" && !u.clusterScoped && namespace != live.Get("metadata").Get("namespace").Text()
		})
		if finding, warning := fullid.Review(hop.Hop, hop.before, hop.after, live...); finding != "" {
			e.refuse(at.With(externalNamePath...), "%s", finding)
		} else if warning != "" {
			e.warn(at.With(externalNamePath...), "%s", warning)
		}
	}
}
