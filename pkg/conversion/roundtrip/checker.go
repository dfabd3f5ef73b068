// Package roundtrip holds conversions against the six laws of package
// conversion, on random objects from a CRD's schemas and on real ones. Generated
// tests use a [Suite], and `convgen check` a [Checker].
//
// It judges by other means than the engine has: the API server's own pruning,
// and mergo as upjet calls it.
package roundtrip

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/pkg/conversion"
)

// Checker tests one kind. It is safe for concurrent use.
type Checker struct {
	group, kind string
	converter   *conversion.Converter
	options     []conversion.Option
	versions    []*version
	oracles     []*oracle // one for each pair of neighbours
	bias        *bias
}

// NewChecker prepares the checks of a CRD, whose plan the converter must have.
func NewChecker(
	definition *apiextensionsv1.CustomResourceDefinition, converter *conversion.Converter, options ...conversion.Option,
) (*Checker, error) {
	c := &Checker{converter: converter, options: options}
	c.group, c.kind = definition.Spec.Group, definition.Spec.Names.Kind
	plan, err := converter.Plan(c.group, c.kind)
	if err != nil {
		return nil, err
	}
	for i := range definition.Spec.Versions {
		v, err := newVersion(&definition.Spec.Versions[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", definition.Name, err)
		}
		c.versions = append(c.versions, v)
	}
	if len(c.versions) < 2 {
		return nil, fmt.Errorf("%s has only one version, so nothing converts", definition.Name)
	}
	place := func(v *version) int {
		return slices.IndexFunc(plan.Versions, func(planned conversion.Version) bool { return planned.Name == v.name })
	}
	slices.SortStableFunc(c.versions, func(a, b *version) int { return place(a) - place(b) })
	for i, newer := range c.versions[1:] {
		c.oracles = append(c.oracles, newOracle(c.versions[i], newer, plan))
	}
	c.bias = newBias(c.versions, plan)
	return c, nil
}

// Random checks the object that a seed and a run's number make, and returns nil
// if the laws hold. It converts the object, edits it and converts it again, and
// then does so with wrong types and with a forged annotation.
func (c *Checker) Random(seed uint64, run int) *Violation {
	g := c.generator(seed, run)
	return c.walk(g, c.randomObject(g, g.IntN(len(c.versions))))
}

// RandomObject returns the JSON of a random object of a version, or nil if the
// CRD lacks that version.
func (c *Checker) RandomObject(version string, seed uint64, run int) []byte {
	at := c.position(version)
	if at < 0 {
		return nil
	}
	return encode(c.randomObject(c.generator(seed, run), at))
}

// Object checks a real object as Random does its own. If the object does not
// fit its version, it is held to laws 5 and 6, and the part that fits to all six.
func (c *Checker) Object(text []byte, seed uint64) (*Violation, error) {
	given, err := decode(text)
	if err != nil {
		return nil, err
	}
	at := c.versionOf(given)
	if at < 0 || given["kind"] != c.kind {
		return nil, fmt.Errorf("%v of %v is no version of %s.%s", given["kind"], given["apiVersion"], c.kind, c.group)
	}
	if err := unmarshal(encode(given["metadata"]), new(metav1.ObjectMeta)); err != nil {
		return nil, fmt.Errorf("no API server would store its metadata: %w", err)
	}
	fitting := clone(given)
	c.versions[at].prune(fitting)
	c.versions[at].fitted(fitting)
	for to := range c.versions {
		if to == at {
			continue
		}
		trials := []trial{{given, to, false, malformed}, {fitting, to, false, fresh}, {fitting, to, true, fresh}}
		for _, t := range trials {
			if _, violation := c.judge(t); violation != nil {
				return violation, nil
			}
		}
	}
	return c.walk(c.generator(seed, len(text)), fitting), nil
}

// walk takes an object through versions at random, with edits on the way.
func (c *Checker) walk(g *generator, current object) *Violation {
	forAPIServer, state := g.chance(0.5), fresh
	for range 3 {
		t := trial{current, c.otherVersion(g, current), forAPIServer, state}
		result, violation := c.judge(t)
		if violation != nil {
			return violation
		}
		current = result
		if g.chance(0.8) {
			current, state = g.edited(current, c.versions[t.to]), edited
		}
	}
	to := c.otherVersion(g, current)
	_, violation := c.judge(trial{g.forged(current), to, forAPIServer, forged})
	if violation == nil {
		_, violation = c.judge(trial{g.mistyped(current), to, forAPIServer, malformed})
	}
	return violation
}

func (c *Checker) generator(seed uint64, run int) *generator {
	name := fnv.New64a()
	fmt.Fprint(name, c.kind, ".", c.group, " ", run)
	return newGenerator(rand.New(rand.NewPCG(seed, name.Sum64())), c.bias)
}

func (c *Checker) randomObject(g *generator, at int) object {
	random := g.root(c.versions[at].schema)
	g.steer(random, c.versions[at].schema, 0.85)
	random["apiVersion"], random["kind"] = c.group+"/"+c.versions[at].name, c.kind
	return c.versions[at].fitted(random)
}

func (c *Checker) otherVersion(g *generator, o object) int {
	return (c.versionOf(o) + 1 + g.IntN(len(c.versions)-1)) % len(c.versions)
}

func (c *Checker) versionOf(o object) int {
	apiVersion, _ := o["apiVersion"].(string)
	name, ok := strings.CutPrefix(apiVersion, c.group+"/")
	if !ok {
		return -1
	}
	return c.position(name)
}

func (c *Checker) position(name string) int {
	return slices.IndexFunc(c.versions, func(v *version) bool { return v.name == name })
}
