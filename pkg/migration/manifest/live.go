package manifest

import (
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/fullid"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

type objectKey struct{ group, kind, name string }

func keyOf(object *jsontree.Node) objectKey {
	t := resource.TypeOf(object)
	return objectKey{t.Group, t.Kind, object.Get("metadata").Get("name").Text()}
}

// liveOf returns the live objects that a manifest may stand for. One without a namespace may be applied to any.
func (e *editor) liveOf(u *upgrade) []document.Document {
	if e.composed {
		return nil
	}
	namespace := u.original.Get("metadata").Get("namespace").Text()
	return slices.DeleteFunc(slices.Clone(e.liveByKey[keyOf(u.original)]), func(d document.Document) bool {
		return namespace != "" && !u.ClusterScoped && namespace != d.Value().Get("metadata").Get("namespace").Text()
	})
}

// checkLive refuses to enforce what differs from the live object, or may. It
// reports false if something becomes enforced, and there is no live object.
func (e *editor) checkLive(at fieldpath.Path, u *upgrade) (checked bool) {
	if u.from == u.target || initProvider.In(u.original) == nil {
		return true
	}
	before, err := observed.Unmoved(u.original, u.toTarget)
	if err != nil {
		e.refuse(finding.NotConvertible, at, "%v", err)
		return true
	}
	change := observed.Change{Schema: u.Schemas[u.target], Before: before, After: observed.SpecOf(u.result)}
	documents := e.liveOf(u)
	if len(documents) == 0 {
		return change.Differences() == nil
	}
	var origins observed.Origins
	for _, t := range u.values {
		origins.Add(t.from, t.to)
	}
	said := map[string]bool{}
	for _, d := range documents {
		change.Live, change.AtProvider, err = u.readLive(d.Value())
		if err != nil {
			e.refuse(finding.LiveUnchecked, at, "its live object at %s is of no use: %v", d.Position, err)
			continue
		}
		for _, difference := range change.Differences() {
			path, text := at.With(origins.Of(difference)...), describe(difference)
			if key := path.String() + text; !said[key] { // several live objects may show the same
				said[key] = true
				e.refuse(finding.ForDifference(difference), path, "%s", text)
			}
		}
	}
	return true
}

func describe(d observed.Difference) string {
	if d.Reason == observed.OtherValue {
		return fmt.Sprintf("it is %s, but the live object has %s in %s, and in forProvider it would be enforced; %s",
			d.Wanted.Canonical(), d.Live.Canonical(), d.LivePath, d.Remedy())
	}
	return fmt.Sprintf("the move to forProvider %s change the resource: %s; %s", d.Modal(), d.Problem(), d.Remedy())
}

func (u *upgrade) toTarget(object *jsontree.Node) (*jsontree.Node, error) {
	return u.Convert(object, u.target)
}

// readLive returns a live object's blocks in the target version. Its initProvider came
// from Git and proves nothing, so it is kept apart from forProvider.
func (u *upgrade) readLive(live *jsontree.Node) (spec observed.Spec, observation *jsontree.Node, err error) {
	newer, err := u.toTarget(live)
	if err != nil {
		return spec, nil, err
	}
	older, err := u.Convert(live, u.from)
	if err != nil {
		return spec, nil, err
	}
	spec, err = observed.Unmoved(older, u.toTarget)
	return spec, atProvider.In(newer), err
}

// reviewID reports a full ID that is kept, loses a part, or is not the live object's.
func (e *editor) reviewID(at fieldpath.Path, u *upgrade) {
	for _, hop := range u.idHops {
		problem, warning := fullid.Review(hop.Hop, hop.before, hop.after, valuesOf(e.liveOf(u), nil)...)
		if problem != "" {
			e.refuse(finding.ExternalNameDiffers, at.With(externalNamePath...), "%s", problem)
		} else if warning != "" {
			e.warn(finding.ExternalNameUnchecked, at.With(externalNamePath...), "%s", warning)
		}
	}
}
