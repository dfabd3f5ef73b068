// Package plan says what a change to manifests does to their cloud resources.
package plan

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/declared"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
)

// Action is what a change takes.
type Action string

// The actions.
const (
	None    Action = "none"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Outcome is the forecast for one object.
type Outcome struct {
	// Kind is Kind.group, and Name has the namespace before it, if any.
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Action Action `json:"action"`
	// Uncertain says that only Terraform or the cloud can tell whether it takes that much.
	Uncertain bool `json:"uncertain,omitempty"`
	// Paths are the reasons for the action, in the kind's newest version.
	Paths []string `json:"paths"`
	// Notes tell a reviewer what the action alone does not.
	Notes []string `json:"-"`

	place finding.Place
}

// Options say what to compare. A path is a file, a folder, or - for Stdin.
type Options struct {
	Sources   migration.Sources
	Immutable string
	Old, New  string
	// Objects are live objects, as kubectl prints them.
	Objects []string
	Stdin   io.Reader
}

// Forecast has an outcome for each object, sorted by kind and name.
type Forecast struct {
	Outcomes []Outcome
	// Notices say what was left out or not checked.
	Notices finding.List
}

// Replacements has a finding for each path that takes a replacement, or may.
func (f *Forecast) Replacements() (findings finding.List) {
	for _, o := range f.Outcomes {
		if o.Action != Replace {
			continue
		}
		code, problem := finding.Replacement, "this change takes a replacement"
		if o.Uncertain {
			code, problem = finding.PossibleReplacement, "this change may take a replacement"
		}
		for i := range max(len(o.Paths), 1) { // the exit code must not depend on a path
			at := o.place
			at.Subject = o.Kind + " " + o.Name
			if i < len(o.Paths) {
				at.Path = o.Paths[i]
			}
			findings = append(findings, code.At(at, finding.Join("; ", append([]string{problem}, o.Notes...)...), ""))
		}
	}
	return findings
}

type job struct {
	Forecast
	declared *declared.Fields
}

// Make compares two sets of manifests.
func Make(options Options) (*Forecast, error) {
	inputs, err := readInputs(options)
	if err != nil {
		return nil, err
	}
	catalog, err := migration.Open(options.Sources)
	if err != nil {
		return nil, err
	}
	j := &job{}
	j.declared, err = declared.Read(options.Immutable, options.Sources.Config)
	if err != nil {
		return nil, err
	}
	kinds := resource.NewIndex(catalog, func(k *resource.Kind) (*declared.Kind, error) {
		return j.declared.Resolve(k.Kind, true)
	})
	var errs []error
	for _, id := range inputs.identities() {
		switch k, err := kinds.Find(id.kind); {
		case err != nil:
			errs = appendNew(errs, err) // it comes back for each of the kind's objects
		case k == nil:
			j.warnOfUnknown(id.kind, catalog)
		case k.ClusterScoped:
			inputs.older.withoutNamespace(id)
			inputs.newer.withoutNamespace(id)
		}
	}
	for _, id := range inputs.identities() {
		if k, _ := kinds.Find(id.kind); k != nil {
			errs = append(errs, j.add(k, id, inputs))
		}
	}
	if err := errors.Join(append(errs, j.declared.UnmatchedByName())...); err != nil {
		return nil, err
	}
	if len(j.Outcomes) == 0 && !slices.ContainsFunc(j.Notices, finding.Finding.IsError) {
		j.warn(finding.NothingToDo, finding.Place{},
			"neither %s nor %s has an object of a kind in the CRDs", options.Old, options.New)
	}
	return &j.Forecast, nil
}

func (j *job) warn(code finding.Code, at finding.Place, format string, args ...any) {
	j.Notices = appendNew(j.Notices, code.Atf(at, format, args...).AsWarning())
}

func (j *job) add(k *declared.Kind, id identity, in inputs) error {
	older, oldErr := in.older.only(id)
	newer, newErr := in.newer.only(id)
	live, liveErr := in.live.only(id)
	if live == nil && liveErr == nil && !k.ClusterScoped && !strings.Contains(id.name, "/") {
		live, liveErr = in.live.only(in.live.inAnyNamespace(id))
	}
	if err := errors.Join(oldErr, newErr, liveErr); err != nil {
		return err
	}
	c := &comparison{kind: k, wantsLive: in.hasLive}
	at := finding.Place{Kind: id.kind, Name: id.name}
	if newer != nil {
		at.File, at.Line = newer.File, newer.Line
	}
	c.Outcome = Outcome{Kind: id.kind, Name: id.name, Action: None, Paths: []string{}, place: at}
	switch err := c.run(older, newer, live); {
	case errors.Is(err, conversion.ErrMissingHook):
		j.Notices = append(j.Notices, finding.NeedsHook.Atf(at,
			"%s %s is left out: it needs the provider's hook %s; "+
				"write both manifests, and read the live objects, in %s",
			id.kind, id.name, strings.Join(k.Plan.Hooks(), ", "), k.Newest()))
		return nil
	case err != nil:
		return err
	}
	isUndeclared := len(k.Leaves) > 0 && len(k.Layers) == 1 && !j.declared.Names(id.kind)
	if c.Action == Update && isUndeclared {
		j.warn(finding.ImmutableUnknown, finding.Place{Kind: id.kind}, "nothing says which fields of %s force a "+
			"replacement; if any do, pass an --immutable that names it, or stamped CRDs", id.kind)
	}
	if c.newer != nil && in.hasLive && live == nil {
		j.warn(finding.LiveUnchecked, at, "--objects lacks %s %s, or has it in several namespaces, "+
			"so its live values are unchecked", id.kind, id.name)
	}
	for _, path := range unknownFields(fieldpath.Of("spec"), c.newer.Get("spec"), k.Schema.Field("spec")) {
		at.Path = path
		j.warn(finding.UnknownField, at, "%s has no field %s, so that is left out; correct or remove it", id.kind, path)
	}
	if c.newer != nil {
		j.warnOfLosses(k, newer, at)
	}
	j.Outcomes = append(j.Outcomes, c.Outcome)
	return nil
}

// warnOfLosses names the values that a rule cannot carry, since an edit to one may show as no change.
func (j *job) warnOfLosses(k *declared.Kind, o *object, at finding.Place) {
	if o.version == k.Newest() {
		return
	}
	_, losses, _ := k.ConvertWithLosses(o.defaulted(k), k.Newest()) // it has just converted
	for _, loss := range losses {
		if f := loss.Finding(k.Newest()); loss.ByRule && loss.IsSetting() {
			at.Path = f.Path
			j.warn(f.Code, at, "%s %s: %s: %s", at.Kind, at.Name, f.Path, f.Problem)
		}
	}
}

// warnOfUnknown passes over Kubernetes' own kinds.
func (j *job) warnOfUnknown(kind string, catalog *migration.Catalog) {
	_, group, _ := strings.Cut(kind, ".")
	isWarned := slices.ContainsFunc(j.Notices, func(f finding.Finding) bool { return f.Kind == kind })
	if !isWarned && strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") {
		j.warn(finding.UnknownKind, finding.Place{Kind: kind},
			"no CRD has the kind %s, so its objects are skipped%s", kind, nearest.Hint(kind, catalog.Names()))
	}
}
