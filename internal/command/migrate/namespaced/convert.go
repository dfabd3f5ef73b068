package namespaced

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/model/route"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
)

// convert returns a copy of an object at another version, and the
// settings that only convgen's annotation still has.
func (k *kind) convert(object *jsontree.Node, to string) (converted *jsontree.Node, lost []route.Loss, err error) {
	versions := k.Versions()
	if !slices.Contains(versions, resource.TypeOf(object).Version) || !slices.Contains(versions, to) {
		return nil, nil, fmt.Errorf("the CRD of %s has only %s; use the CRDs of the installed release",
			k.Name(), strings.Join(versions, ", "))
	}
	converted, lost, err = k.ConvertWithLosses(object, to)
	if errors.Is(err, conversion.ErrMissingHook) {
		err = fmt.Errorf("%w; read the object through the cluster as %s, and use that", err, to)
	}
	return converted, xslices.Filter(lost, route.Loss.IsSetting), err
}

// reportLoss reports a value that does not reach the counterpart whole, or may not.
func (m *move) reportLoss(loss route.Loss) {
	version := m.old.kind.pairedVersion
	switch f := loss.Finding(version); {
	case !loss.Inexact:
		m.lose(f.Path, "the namespaced kind has the fields of "+version+", which cannot hold this")
	case m.AllowLoss:
		m.warn(f.Code, f.Path, "%s", f.Problem)
	default:
		m.find(f.Code, f.Path, "%s; see that the result means the same, and give --allow-loss", f.Problem)
	}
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
