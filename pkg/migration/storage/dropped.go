package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/record"
)

var digestSeed = maphash.MakeSeed()

// digest is enough of an object at one version to rule out that a conversion dropped a value.
type digest struct {
	records uint64
	// values are sorted, and without their paths, which a conversion may change.
	values []uint64
}

func (k *kind) digest(o *object) digest {
	d := digest{records: maphash.String(digestSeed, o.GetAnnotations()[record.Key])}
	for _, n := range k.view(o).nodes {
		if n.isValue() {
			d.values = append(d.values, maphash.String(digestSeed, fmt.Sprint(n.value)))
		}
	}
	slices.Sort(d.values)
	return d
}

// keeps reports whether it has each value of another version, and as often. So it does if the records differ:
// only convgen's webhook changes them, and that drops nothing. Records that are merely there may be left over.
func (d digest) keeps(other digest) bool {
	if d.records != other.records {
		return true
	}
	rest := d.values
	for _, value := range other.values {
		at, found := slices.BinarySearch(rest, value)
		if !found {
			return false
		}
		rest = rest[at+1:]
	}
	return true
}

// droppedByWrite asks the API server: it answers a dry run with the object as it would read it back from storage.
func (c *cluster) droppedByWrite(ctx context.Context, k *kind, o *object) (values []setting, _ error) {
	version := versionOf(o.GetAPIVersion())
	if !k.isStored(version) {
		return nil, nil
	}
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q}}`, o.GetResourceVersion())
	options := metav1.PatchOptions{FieldManager: fieldManager, DryRun: []string{metav1.DryRunAll}}
	written, err := c.objects.Resource(resourceAt(k.installed, version)).Namespace(o.GetNamespace()).
		Patch(ctx, o.GetName(), types.MergePatchType, patch, options)
	if apierrors.IsConflict(err) { // someone else has stored it since
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	after := k.view(written)
	for _, n := range k.view(o).nodes {
		if n.isValue() && !after.has(n) {
			text, failure := json.Marshal(n.value)
			values, err = append(values, setting{n.path.String(), text}), errors.Join(err, failure)
		}
	}
	return values, err
}

// checkDependent fails if writing an object through a version could make its own kind's webhook drop a spec value.
func (c *cluster) checkDependent(ctx context.Context, d *definition, through string, o metav1.Object) error {
	k := &kind{name: d.Name, installed: d, release: d, storage: crd.StorageVersion(d)}
	const write, remedy = "writing its owner reference", "first run convgen storage migrate "
	for _, version := range d.Status.StoredVersions {
		if !serves(d, version) && (k.mayDrop(version, through) || k.mayDrop(through, k.storage)) {
			return fmt.Errorf("it may be stored as %s, which is not served, so convgen cannot tell whether %s "+
				"would drop a value", version, write)
		}
		if !serves(d, version) || version == through {
			continue
		}
		written, err := c.get(ctx, resourceAt(d, through), o)
		if err != nil {
			return err
		}
		stored, err := c.get(ctx, resourceAt(d, version), o)
		if err != nil {
			return err
		}
		if k.digest(written).keeps(k.digest(stored)) {
			continue
		}
		values, err := c.droppedByWrite(ctx, k, stored)
		if err != nil {
			return err
		}
		if len(values) > 0 {
			return fmt.Errorf("%s would make its webhook drop %s, so %s",
				write, strings.Join(pathsOf(values), ", "), remedy+d.Name)
		}
	}
	return nil
}

// mayDrop reports whether one installed version can hold something in spec that another has no place for.
func (k *kind) mayDrop(from, to string) bool {
	spec := func(name string) *schemaProps {
		version := crd.Version(k.installed, name)
		if version == nil || version.Schema == nil {
			return nil
		}
		return placeOf(version.Schema.OpenAPIV3Schema, "spec")
	}
	return crd.Version(k.installed, from) == nil || !fitsIn(spec(from), spec(to))
}

var freeForm = &schemaProps{XPreserveUnknownFields: new(true)}

// placeOf returns the schema by which a block keeps a member, or nil if it prunes it.
func placeOf(block *schemaProps, name string) *schemaProps {
	member, _ := memberSchema(block, name)
	if member == nil && block != nil && (ptr.Deref(block.XPreserveUnknownFields, false) ||
		block.AdditionalProperties != nil && block.AdditionalProperties.Allows) {
		return freeForm
	}
	return member
}

func fitsIn(from, to *schemaProps) bool {
	if from == nil || to == freeForm {
		return true
	}
	if to == nil || from.Type != to.Type {
		return false
	}
	for name, property := range from.Properties {
		if !fitsIn(&property, placeOf(to, name)) {
			return false
		}
	}
	if from.Items != nil && (to.Items == nil || !fitsIn(from.Items.Schema, to.Items.Schema)) {
		return false
	}
	const undeclared = ""
	return fitsIn(placeOf(from, undeclared), placeOf(to, undeclared))
}
