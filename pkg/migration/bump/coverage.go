package bump

import (
	"fmt"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/model/declared"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/pkg/immutable"
)

const getList = "run convgen init, which reads the list from the Terraform provider, or name one with --immutable"

// gap is a reason to think that a kind has immutable fields that bump does not know. Its problem takes the kinds.
type gap struct{ problem, remedy string }

var (
	onlyGuessed = gap{"--trust-descriptions is only a guess, which misses each field whose description " +
		"does not say so, and nothing else covers %s", getList}
	notInConfig = gap{"there is no list of immutable fields, and the config adds none for %s", getList}
	otherScope  = gap{"the list has only the other scope of %s", "make it again, from the configs of both scopes"}
	described   = gap{"the list lacks %s, where a description calls a field of initProvider immutable",
		"make the list again, or exempt the field with immutable.exempt in the config"}
	undetermined = gap{"the list is undetermined for %s, so more fields may force a replacement",
		"look at the reason that it gives, and set immutable.add and immutable.conditional in the config"}
)

// coverage judges how much of a provider the sources of immutable fields speak of.
type coverage struct {
	crds    []*crd.CRD
	known   *declared.Fields
	options Options
	// listed has the kinds of the list, by their cluster-scoped names.
	listed  map[string]bool
	hasList bool
}

func coverageOf(crds []*crd.CRD, known *declared.Fields, options Options) coverage {
	listed := map[string]bool{}
	for _, c := range crds {
		if known.Lists(c.KindName()) && hasInitProvider(c) {
			listed[clusterScoped(c.KindName())] = true
		}
	}
	return coverage{crds, known, options, listed, len(listed) > 0}
}

func clusterScoped(kind string) string { return strings.Replace(kind, ".m.", ".", 1) }

func hasInitProvider(c *crd.CRD) bool {
	for _, version := range c.Value().Get("spec").Get("versions").Items() {
		spec := version.Get("schema").Get("openAPIV3Schema").Get("properties").Get("spec")
		if version.Get("name").Text() == c.Versions[len(c.Versions)-1] {
			return spec.Get("properties").Get("initProvider").Get("properties").Len() > 0
		}
	}
	return false
}

// gaps has one warning for each reason.
func (v coverage) gaps() (warnings finding.List) {
	found, _ := parallel.Map(v.crds, func(c *crd.CRD) (gap, error) { return v.gapOf(c), nil })
	for _, reason := range []gap{onlyGuessed, notInConfig, otherScope, described, undetermined} {
		var kinds []string
		for i, c := range v.crds {
			if found[i] == reason {
				kinds = append(kinds, c.KindName())
			}
		}
		if kinds != nil {
			problem := fmt.Sprintf(reason.problem, plural.Some(kinds, 3, "kind"))
			at := finding.Place{File: v.options.Immutable}
			warnings = append(warnings, finding.ImmutableUnknown.At(at, problem, reason.remedy).AsWarning())
		}
	}
	return warnings
}

// gapOf needs a sign that the list is short, since a list leaves out the kinds that have no immutable field.
func (v coverage) gapOf(c *crd.CRD) gap {
	kind := c.KindName()
	switch listed := v.known.Lists(kind); {
	case listed && !v.known.IsUndetermined(kind), !hasInitProvider(c):
	case listed:
		return undetermined
	case v.listed[clusterScoped(kind)]:
		return otherScope
	case !v.hasList && v.options.TrustDescriptions:
		return onlyGuessed
	case !v.hasList && !v.known.Adds(kind):
		return notInConfig
	case v.hasList && !v.options.TrustDescriptions && v.callsAFieldImmutable(c):
		return described
	}
	return gap{}
}

// callsAFieldImmutable reports whether --trust-descriptions would remove more.
func (v coverage) callsAFieldImmutable(c *crd.CRD) bool {
	definition, err := c.Decode()
	if err != nil {
		return false // only a kind that is bumped has to be readable
	}
	newest := crd.Version(definition, c.Versions[len(c.Versions)-1])
	guessed, _ := immutable.FromDescriptions(newest)
	root, err := schema.FromVersion(newest)
	if err != nil || len(guessed) == 0 {
		return false
	}
	_, inferred := removable(v.known, c.KindName(), root, guessed)
	return len(inferred) > 0
}
