package storage

import (
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crossplane/observed"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

const remedyDefault = "set the value that you mean before you install them"

// defaulted finds the settings that the next release fills in, or fills in differently, as it reads an object.
func (u *upgrade) defaulted(o, read *object) (found finding.List) {
	version, before, after := versionOf(o.GetAPIVersion()), u.view(o), u.view(read)
	for _, n := range after.without(before) {
		f := finding.DefaultDiffers.At(u.in(o, n.path.String()),
			"is unset, and the --crds give it a default in "+version, remedyDefault)
		switch {
		case !n.isSetting() || isImplied(n):
		case n.schema != nil:
			found = append(found, f)
		case n.path.StartsWith(observed.ForProvider): // a new field, which cannot be set yet
			f.Remedy = "see that the provider may enforce that value"
			found = append(found, f.AsWarning())
		}
	}
	if !u.mayLackDefaults(o) {
		return found
	}
	entries, _ := readEntries(o) // managerFindings has the error
	for _, n := range before.nodes {
		isOwned := func(e entry) bool { return e.fields.Has(n.field) }
		if n.isSetting() && after.has(n) && u.losesDefault(n, version) && !slices.ContainsFunc(entries, isOwned) {
			found = append(found, finding.DefaultDiffers.At(u.in(o, n.path.String()),
				"has the default of "+version+", which the --crds change, and convgen cannot tell whether it is stored",
				remedyDefault))
		}
	}
	return found
}

// isImplied is true of the default with which Crossplane says what no policies meant all along.
func isImplied(n *node) bool {
	return n.path.String() == "spec.managementPolicies" && reflect.DeepEqual(n.value, []any{"*"})
}

// mayLackDefaults is true of an object that was last written before its CRD was. The
// server shows it with the CRD's defaults, but stores those only with the next write.
func (u *upgrade) mayLackDefaults(o *object) bool {
	written, defined := lastWrite(o, true), lastWrite(u.installed, false)
	return u.installed.Generation > 1 && (len(u.installed.ManagedFields) == 0 || !defined.Before(&written))
}

func lastWrite(o metav1.Object, withStatus bool) metav1.Time {
	last := o.GetCreationTimestamp()
	for _, e := range o.GetManagedFields() {
		if (withStatus || e.Subresource == "") && last.Before(e.Time) {
			last = *e.Time
		}
	}
	return last
}

// losesDefault reports whether a value is the installed default, and not the release's.
func (u *upgrade) losesDefault(n *node, version string) bool {
	if !n.isDefault() {
		return false
	}
	next := node{value: n.value, schema: crd.Version(u.release, version).Schema.OpenAPIV3Schema}
	for _, segment := range n.path {
		if segment.Kind == fieldpath.Field {
			next.schema, _ = memberSchema(next.schema, segment.Name)
		} else if next.schema != nil && next.schema.Items != nil {
			next.schema = next.schema.Items.Schema
		}
	}
	return !next.isDefault()
}

// defaultedThrough finds the settings that the first write through another version would give its new defaults.
func (u *upgrade) defaultedThrough(o, converted *object) (found finding.List) {
	stored, version := versionOf(o.GetAPIVersion()), versionOf(converted.GetAPIVersion())
	before, after := converted, u.next[version].read(converted)
	if old := u.old[version]; old != nil {
		before = old.read(converted)
	}
	if reflect.DeepEqual(before, after) {
		return nil
	}
	// In the stored version, what only the other one has is left out.
	var views []*view
	for _, written := range []*object{before, after} {
		back, err := u.convert(written, stored)
		if err != nil {
			return finding.List{finding.NotValidated.Atf(u.in(o, ""),
				"with the defaults of %s it does not convert back: %s; fix it first", version, err)}
		}
		views = append(views, u.view(u.next[stored].read(back)))
	}
	for _, n := range views[1].without(views[0]) {
		if n.isSetting() && !isImplied(n) && u.view(o).at(n.path) == nil {
			found = append(found, finding.DefaultDiffers.At(u.in(o, n.path.String()),
				fmt.Sprintf("is unset, and the first write through %s of the --crds would store its default", version),
				remedyDefault))
		}
	}
	return found
}
