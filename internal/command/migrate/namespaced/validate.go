package namespaced

import (
	"slices"

	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/validation"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// toCounterpart returns the way from the old object's version to its counterpart's.
func (m *move) toCounterpart() (validation.Conversion, error) {
	k := m.old.kind
	c, err := validation.Between(k.API, m.old.version, k.pairedVersion)
	if err == nil {
		c.To, err = k.newKind.Version(k.newVersion)
	}
	return c, err
}

// keepDefaults returns the source with the defaults of its parameters written out, where the counterpart has others.
func (m *move) keepDefaults(source *jsontree.Node) *jsontree.Node {
	c, err := m.toCounterpart()
	if err != nil {
		return source // validateNew reports it
	}
	c.Blocks = []fieldpath.Path{observed.ForProvider, observed.InitProvider}
	convert := func(object *jsontree.Node) (*jsontree.Node, error) {
		paired, _, err := m.old.kind.convert(object, m.old.kind.pairedVersion)
		return paired, err
	}
	converted, err := convert(source)
	var pinned validation.Pinned
	if err == nil {
		pinned, err = c.PinDefaults(source, converted, convert)
	}
	if err != nil {
		return source // makeNew reports it
	}
	m.report(pinned.Pins)
	m.report(m.inManifest(c, pinned.Differences))
	return pinned.Object
}

// validateNew makes no allowance for what was wrong before: the old object
// would stop managing the cloud resource, and the API server would create no other.
func (m *move) validateNew(source, next *jsontree.Node) {
	c, err := m.toCounterpart()
	if err != nil {
		m.report([]validation.Problem{validation.Impossible(err)})
		return
	}
	problems := validation.Validate(c.To, validation.Manifest{Value: next})
	if problems == nil { // what remains is in doubt
		problems = c.Validate(validation.Manifest{Value: source}, validation.Manifest{Value: next})
	}
	for i, p := range problems {
		problems[i].Problem = "for the counterpart, " + p.Problem
	}
	m.report(m.inManifest(c, problems))
}

// checkPlaceholders finds those that a rule would take for the value itself.
func (m *move) checkPlaceholders(source *jsontree.Node) {
	k := m.old.kind
	fieldpath.Of("spec").Walk(source.Get("spec"), func(path fieldpath.Path, value *jsontree.Node) bool {
		if validation.HasPlaceholder(value.Text()) && k.Trip(path, m.old.version, k.pairedVersion).Interpreted {
			m.find(finding.NotValidated, path.String(), "it has a placeholder, and a rule computes a field of the "+
				"counterpart from its value; migrate this to %s by hand first", k.pairedVersion)
		}
		return true
	})
}

// validateOld reports what the old object's version has against its being observe-only.
func (m *move) validateOld() {
	c, err := validation.Between(m.old.kind.API, m.old.version, m.old.version)
	if err != nil {
		return // validateNew reports it
	}
	before, after := validation.Manifest{Value: m.old.Node}, validation.Manifest{Value: m.Old}
	if m.live != nil && m.live.version == m.old.version {
		before.Live = []*jsontree.Node{m.live.Node}
		after.Live = before.Live
	}
	m.report(slices.DeleteFunc(c.Validate(before, after), func(p validation.Problem) bool { return !p.IsError() }))
}

// inManifest gives problems of the counterpart the paths that the user has written.
func (m *move) inManifest(c validation.Conversion, problems []validation.Problem) []validation.Problem {
	return xslices.Map(problems, func(p validation.Problem) validation.Problem {
		for _, path := range c.FollowBack(p.At) {
			if path.In(m.old.Node) != nil {
				p.Path = path.String()
			}
		}
		return p
	})
}

func (m *move) report(problems []validation.Problem) {
	for _, p := range problems {
		if p.IsError() {
			m.Findings = append(m.Findings, p.Finding)
		} else {
			m.Warnings = append(m.Warnings, p.Finding)
		}
	}
}
