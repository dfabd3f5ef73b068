// Package convert converts the objects in users' files, for printing.
package convert

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/policy"
)

// Result is what there is to print.
type Result struct {
	Text []byte
	// Findings name the objects that were not converted, and what the target would reject or read in another way.
	Findings finding.List
}

type job struct {
	Result
	kinds   resource.Index[resource.Kind]
	version string
}

// Convert reads files, where - is stdin. An empty version is each kind's newest.
func Convert(catalog *migration.Catalog, files []string, stdin io.Reader, version string, asJSON bool) (Result, error) {
	kinds := resource.NewIndex(catalog, func(k *resource.Kind) (*resource.Kind, error) { return k, nil })
	j := &job{kinds: kinds, version: version}
	if version != "" {
		if err := catalog.CheckVersion(version); err != nil {
			return Result{}, err
		}
	}
	documents, err := document.LoadAll(files, stdin)
	if err != nil {
		return Result{}, err
	}
	var errs []error
	for _, d := range documents {
		root, err := j.convert(d.Position, d.Value())
		if err == nil {
			err = j.print(root, asJSON)
		}
		if err != nil && !slices.Contains(errs, err) { // a kind's own error comes back for each of its objects
			errs = append(errs, err)
		}
	}
	return j.Result, errors.Join(errs...)
}

func (j *job) convert(at document.Position, root *jsontree.Node) (*jsontree.Node, error) {
	if items := document.ListItems(root); items != nil {
		for i, item := range items.Items() {
			converted, err := j.convert(at, item)
			if err != nil {
				return nil, err
			}
			items.SetItem(i, converted)
		}
		return root, nil
	}
	if root.Kind() != jsontree.Object {
		return nil, at.Errorf("this is no Kubernetes object; it needs an apiVersion and a kind")
	}
	given := resource.TypeOf(root)
	kind, err := j.kinds.Find(given.Name())
	if err != nil {
		return nil, err
	}
	place := finding.Place{File: at.File, Line: at.Line}
	if kind == nil {
		if root.Get("apiVersion") == nil || root.Get("kind") == nil {
			j.warn(finding.UnknownKind, place, "this lacks an apiVersion or a kind, so it passes through")
		}
		return root, nil
	}
	place.Kind = kind.Name()
	from, to := given.Version, cmp.Or(j.version, kind.Newest())
	if kind.Plan == nil {
		if from != kind.Newest() {
			return nil, at.Errorf("%s has no version %q; use %s, or the CRDs of a release that has both",
				kind.Name(), from, kind.Newest())
		}
		if to != from {
			j.warn(finding.UnknownVersion, place, kind.Name()+" has only "+from+", so it passes through")
		}
		return j.validate(place, kind, root, root)
	}
	result, err := kind.Convert(root, to)
	if errors.Is(err, conversion.ErrMissingHook) {
		j.Findings = append(j.Findings, finding.NeedsHook.Atf(place,
			"%s is left alone: it needs the provider's hook %s; read it through the cluster instead",
			kind.Name(), strings.Join(kind.Plan.Hooks(), ", ")))
		return root, nil
	}
	if err != nil {
		return nil, at.Errorf("%w", err)
	}
	if kind.Incomplete != nil && !isPolicyTranslated(kind.Plan, root.Get("spec"), result.Get("spec")) {
		return nil, at.Errorf("its policy has no translation: %w", kind.Incomplete)
	}
	return j.validate(place, kind, root, result)
}

func (j *job) warn(code finding.Code, at finding.Place, problem string) {
	j.Findings = append(j.Findings, code.At(at, problem, "").AsWarning())
}

// isPolicyTranslated is false if a conversion went from or to a managementPolicy that the plan's table lacks.
func isPolicyTranslated(plan *conversion.Plan, before, after *jsontree.Node) bool {
	const single, set = "managementPolicy", "managementPolicies"
	if jsontree.Equal(before.Get(single), after.Get(single)) && jsontree.Equal(before.Get(set), after.Get(set)) {
		return true
	}
	value := policy.Single(cmp.Or(before.Get(single), after.Get(single)).Text())
	for _, hop := range plan.Hops {
		for _, step := range hop.AllSteps() {
			if p := step.Policies; p != nil && p.Values != nil && p.Values[cmp.Or(value, p.OldDefault)] == nil {
				return false
			}
		}
	}
	return true
}

func (j *job) print(root *jsontree.Node, asJSON bool) error {
	if asJSON {
		line := bytes.NewBuffer(j.Text)
		err := json.Compact(line, root.Append(nil))
		j.Text = append(line.Bytes(), '\n')
		return err
	}
	if len(j.Text) > 0 {
		j.Text = append(j.Text, "---\n"...)
	}
	text, err := document.ToYAML(root)
	j.Text = append(j.Text, text...)
	return err
}
