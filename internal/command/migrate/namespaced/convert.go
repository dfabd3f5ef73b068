package namespaced

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

// convert returns a copy of an object at another version, and the paths of the
// settings that only convgen's annotation still has.
func (k *kind) convert(object *jsontree.Node, to string) (converted *jsontree.Node, lost []string, err error) {
	versions := k.Versions()
	at, end := slices.Index(versions, resource.TypeOf(object).Version), slices.Index(versions, to)
	if at < 0 || end < 0 {
		return nil, nil, fmt.Errorf("the CRD of %s has only %s; use the CRDs of the installed release",
			k.Name(), strings.Join(versions, ", "))
	}
	converted = object.Clone()
	for step := cmp.Compare(end, at); at != end; at += step {
		converted, err = k.Convert(converted, versions[at+step])
		if errors.Is(err, conversion.ErrMissingHook) {
			err = fmt.Errorf("%w; read the object through the cluster as %s, and use that", err, to)
		}
		if err != nil {
			return nil, nil, err
		}
		lost = append(lost, savedOnHop(converted, versions[at], versions[at+step])...)
	}
	return converted, lost, nil
}

func savedOnHop(converted *jsontree.Node, from, to string) (paths []string) {
	var left record.Record
	records := record.Parse(annotation(converted, record.Key))
	records.Consume(to, from, &left)
	for _, entry := range left.Remaining() {
		if slices.Contains([]record.Mark{record.Saved, record.Lost, record.Was, record.Surplus}, entry.Mark) &&
			entry.Value != "[]" && fieldpath.Within(entry.Path, "spec") &&
			!strings.HasPrefix(entry.Path, "spec.managementPolic") {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// at returns a resource at a version. It returns nil for none, and after a finding.
func (m *move) at(r *managed, version string) *jsontree.Node {
	if r == nil {
		return nil
	}
	converted, _, err := r.kind.convert(r.Node, version)
	if err != nil {
		m.find(finding.NotConvertible, "apiVersion", "%s cannot be read as %s: %s", r, version, err)
	}
	return converted
}

// paired returns a resource at the version that has the fields of the other scope's kind.
func (m *move) paired(r *managed) *jsontree.Node {
	if r != nil && r.kind.Namespaced {
		return m.at(r, m.old.kind.newVersion)
	}
	return m.at(r, m.old.kind.pairedVersion)
}

// contradictions lists the settings that two specs both have, with different values.
// A list of scalars is one setting, and its order does not count.
func contradictions(path string, ours, theirs *jsontree.Node) (paths []string) {
	switch {
	case theirs == nil:
	case ours.Kind() == jsontree.Object:
		for name, member := range ours.Members() {
			paths = append(paths, contradictions(fieldpath.Join(path, name), member, theirs.Get(name))...)
		}
	case ours.Item(0).Kind() == jsontree.Object:
		for i, item := range ours.Items() {
			paths = append(paths, contradictions(indexed(path, i), item, theirs.Item(i))...)
		}
	case ours.Kind() > jsontree.Null && !slices.Equal(scalars(ours), scalars(theirs)):
		return []string{path}
	}
	return paths
}

func scalars(value *jsontree.Node) []string {
	if value != nil && value.Kind() != jsontree.Array {
		return []string{value.Content()}
	}
	return xslices.Sorted(xslices.Map(value.Slice(), (*jsontree.Node).Content))
}

func indexed(path string, index int) string {
	return string(fieldpath.AppendIndex([]byte(path), index))
}

func forProvider(object *jsontree.Node) *jsontree.Node { return object.Get("spec").Get("forProvider") }
