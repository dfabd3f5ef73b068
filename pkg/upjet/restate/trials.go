package restate

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
)

// The numbers of random objects of each version. Rules are chosen on the first few, and proven on all.
const (
	runsToChoose = 12
	runsOfLists  = 48 // where all that the converters do is copy, and unwrap singleton lists
	runsOfOthers = 300
)

// route is the versions that an object goes through, by their places in the kind's. Where it has three, upjet has
// stored the object in the second with its own annotation, and the last leg is what is compared.
type route []int

func (r route) from() int { return r[len(r)-2] }

func (r route) to() int { return r[len(r)-1] }

// trial is a conversion that upjet has made or failed.
type trial struct {
	route
	// origin is in the route's first version. The last leg goes from source to want.
	origin, source, want object
	failed               *failure
	helpsToChoose        bool
}

// try returns nil for an object that is not valid, and for a route of three if upjet stores no annotation.
func (k *kind) try(origin object, r route) *trial {
	created := k.versions[r[0]].validator.Create(origin)
	if len(created.Errors) > 0 {
		return nil
	}
	t := k.leg(origin, created.Object, r[:2])
	if len(r) == 2 {
		return t
	}
	if !t.isAnnotated() {
		return nil
	}
	return k.leg(origin, t.want, r)
}

func (k *kind) leg(origin, source object, r route) *trial {
	t := &trial{route: r, origin: origin, source: source}
	t.want, t.failed = k.byUpjet(source, r.from(), r.to())
	return t
}

func (t *trial) isAnnotated() bool {
	_, found, _ := unstructured.NestedString(t.want, "metadata", "annotations", record.UpjetKey)
	return found
}

// evidence is all that upjet did with a kind's objects.
type evidence struct {
	trials []*trial
	// gaps are the conversions in which some field never took part.
	gaps []gap
}

// gap has the last attempt to convert an object with that field, or nil if none was valid.
type gap struct {
	route
	path    fieldpath.Path
	attempt *trial
}

func (k *kind) gather() (e evidence) {
	for from := range k.versions {
		chosen, rest := k.objects(from)
		leaves := k.leaves(from)
		for to := range k.versions {
			if to == from {
				continue
			}
			r, seen := route{from, to}, map[*schema.Node]bool{}
			add := func(origin object, helpsToChoose bool) *trial {
				t := k.try(origin, r)
				for _, made := range k.withStored(t) {
					made.helpsToChoose, e.trials = helpsToChoose, append(e.trials, made)
				}
				if t != nil && t.failed == nil {
					mark(t.source, k.versions[from].schema, seen)
				}
				return t
			}
			for i, origin := range slices.Concat(chosen, rest) {
				add(origin, i < len(chosen))
			}
			for _, l := range leaves {
				var attempt *trial
				for run := 0; run < 8 && !seen[l.Node]; run++ {
					attempt = add(k.objectWith(from, l, nil, run), false)
				}
				if !seen[l.Node] {
					e.gaps = append(e.gaps, gap{r, l.path, attempt})
					break
				}
			}
		}
	}
	return e
}

// withStored adds the conversions of a result that has upjet's annotation, as clusters have them in etcd.
func (k *kind) withStored(t *trial) []*trial {
	if t == nil {
		return nil
	}
	trials := []*trial{t}
	for next := range k.versions {
		if next != t.to() && t.isAnnotated() {
			trials = append(trials, k.leg(t.origin, t.want, route{t.from(), t.to(), next}))
		}
	}
	return trials
}

// objects returns those of a version: the ones that rules are chosen on, and the rest.
func (k *kind) objects(at int) (chosen, rest []object) {
	runs := runsOfLists
	if slices.ContainsFunc(k.converters, func(c *converter) bool {
		return c.Constructor != identity && c.Constructor != singletonList
	}) {
		runs = runsOfOthers
	}
	for run := range runs {
		m := k.maker(at, run)
		m.density, m.oddity = []float64{1, 0.7, 0.85, 0.4}[run%4], []float64{0, 0.3, 0.6}[run%3]
		m.overfills = run%5 == 4
		rest = append(rest, k.object(at, m))
	}
	chosen, rest = slices.Clip(rest[:runsToChoose]), rest[runsToChoose:]
	for _, l := range k.leaves(at) {
		if l.retyped() != nil {
			for _, value := range fitting(oddValues, l.Type) {
				chosen = append(chosen, k.objectWith(at, l, value, 0))
			}
		}
	}
	return chosen, rest
}

func (k *kind) maker(at, run int) *maker {
	seed := fnv.New64a()
	fmt.Fprint(seed, k.versions[at].GroupVersionKind)
	root := k.versions[at].schema
	wanted := map[*schema.Node]bool{root.Field("spec"): true, root.Field("spec").Field("forProvider"): true}
	return &maker{Rand: rand.New(rand.NewPCG(seed.Sum64(), uint64(run))), wanted: wanted} //nolint:gosec // seeded
}

func (k *kind) root(at int) place {
	return place{k.versions[at].schema, xslices.Map(k.versions, func(v *version) *schema.Node { return v.schema })}
}

func (k *kind) object(at int, m *maker) object {
	o := m.block(k.root(at))
	annotations, labels := object{}, object{}
	if m.chance(m.density) {
		annotations["crossplane.io/external-name"], labels["team"] = pick(m, fitting(oddValues, shape.String)), "a"
	}
	metadata := object{"name": "example", "uid": "6f1b6f0c", "annotations": annotations, "labels": labels}
	if k.isNamespaced() {
		metadata["namespace"] = "default"
	}
	v := k.versions[at]
	o["apiVersion"], o["kind"], o["metadata"] = v.GroupVersion().String(), v.Kind, metadata
	return o
}

// objectWith returns an object that has one leaf, with a given value or any, and else only what is required.
func (k *kind) objectWith(at int, l leaf, value any, run int) object {
	m := k.maker(at, run)
	m.fixed = value
	for _, n := range l.way {
		m.wanted[n] = true
	}
	return k.object(at, m)
}

// leaf is a scalar of a version, with the nodes that lead to it and its path in objectWith's object.
type leaf struct {
	place
	way  []*schema.Node
	path fieldpath.Path
}

func (k *kind) leaves(at int) (leaves []leaf) {
	var walk func(p place, way []*schema.Node, path fieldpath.Path)
	walk = func(p place, way []*schema.Node, path fieldpath.Path) {
		way = append(slices.Clip(way), p.Node)
		switch {
		case p.IsList():
			walk(place{p.Items, p.itemwise().others}, way, path.Item(0))
		case p.IsObject():
			names := slices.Clip(p.Names())
			if p.Others != nil {
				names = append(names, "key")
			}
			for _, name := range names {
				walk(p.itemwise().field(name), way, path.Child(name))
			}
		default:
			leaves = append(leaves, leaf{p, way, path})
		}
	}
	walk(k.root(at), nil, nil)
	return leaves
}

// mark notes the fields that have a value.
func mark(value any, n *schema.Node, seen map[*schema.Node]bool) {
	if n == nil || value == nil {
		return
	}
	seen[n] = true
	switch value := value.(type) {
	case object:
		for name, inner := range value {
			mark(inner, n.Member(name), seen)
		}
	case []any:
		for _, item := range value {
			mark(item, n.Items, seen)
		}
	}
}
