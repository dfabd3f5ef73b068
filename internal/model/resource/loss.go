package resource

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// ConvertWithLosses converts an object between two of the kind's versions, hop by hop.
// It also returns what only the annotation still has, at the object's own paths.
func (k *Kind) ConvertWithLosses(object *jsontree.Node, to string) (*jsontree.Node, []route.Loss, error) {
	versions, converted := k.Versions(), object.Clone()
	at, end := slices.Index(versions, TypeOf(object).Version), slices.Index(versions, to)
	var losses []route.Loss
	for step := cmp.Compare(end, at); at != end; at += step {
		next, err := k.Convert(converted, versions[at+step])
		if err != nil {
			return nil, nil, err
		}
		for _, loss := range route.Losses(k.Plan.Hops[min(at, at+step)], converted, next) {
			loss.Path = k.origin(loss.Path, object, versions[at])
			losses = append(losses, loss)
		}
		converted = next
	}
	return converted, losses, nil
}

// origin returns where an object has the value that a version has at a path. Failing that, it returns the path.
func (k *Kind) origin(path fieldpath.Path, object *jsontree.Node, version string) fieldpath.Path {
	for _, origin := range k.Follow(path, version, TypeOf(object).Version) {
		if origin.In(object) != nil {
			return origin
		}
	}
	return path
}
