package storage

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/progress"
)

// secrets are the one built-in resource that a managed resource owns: its connection details.
var secrets = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}

// readable returns the resource through which to read a CRD's objects, if it can have any.
func readable(d *definition) (schema.GroupVersionResource, bool) {
	versions := servedVersions(d)
	if len(versions) == 0 || !apihelpers.IsCRDConditionTrue(d, apiextensionsv1.Established) {
		return schema.GroupVersionResource{}, false
	}
	return resourceAt(d, versions[0]), true
}

// eachPossibleDependent visits the metadata of every custom resource and Secret, a page at a time.
func (c *cluster) eachPossibleDependent(ctx context.Context, visit func(schema.GroupVersionResource, []metav1.PartialObjectMetadata) error) error {
	resources := []schema.GroupVersionResource{secrets}
	for _, d := range c.definitions {
		if resource, ok := readable(d); ok {
			resources = append(resources, resource)
		}
	}
	meter := progress.New(c.options.Progress, "kinds searched for owner references", len(resources))
	defer meter.Finish()
	for _, resource := range resources {
		err := eachPage(ctx, c.options.PageSize, c.metadata.Resource(resource).List, func(page *metav1.PartialObjectMetadataList) error {
			return visit(resource, page.Items)
		})
		if err := c.noteUnsearched(ctx, resource, "owner references", err); err != nil {
			return err
		}
		meter.Add(1)
	}
	return nil
}

// noteUnsearched turns a failed list into a finding, since one broken kind should not hide the rest.
func (c *cluster) noteUnsearched(ctx context.Context, resource schema.GroupVersionResource, what string, err error) error {
	if _, unlisted := errors.AsType[listError](err); !unlisted || ctx.Err() != nil {
		return err
	}
	if !apierrors.IsNotFound(err) {
		c.find(finding.NotListed.Atf(at(resource.GroupResource().String(), "", ""),
			"not searched for %s: %s; mend that, and run again", what, err))
	}
	return nil
}

func (c *cluster) checkDependents(ctx context.Context, kinds []*kind) error {
	return c.eachPossibleDependent(ctx, func(resource schema.GroupVersionResource, page []metav1.PartialObjectMetadata) error {
		for _, o := range page {
			for i, owner := range o.OwnerReferences {
				if kindOf(kinds, c.options.Retire, owner.APIVersion, owner.Kind) != nil {
					path := fmt.Sprintf("metadata.ownerReferences[%d]", i)
					c.find(finding.RetiredOwner.Atf(at(resource.GroupResource().String(), nameOf(&o), path),
						"names %s %s as %s, where the garbage collector will not find it; %s",
						owner.Kind, owner.Name, owner.APIVersion, runRetire(c.options.Retire)))
				}
			}
		}
		return nil
	})
}

func (c *cluster) repointDependents(ctx context.Context, kinds []*kind) error {
	prepare := func(o metav1.Object) (*edit, error) {
		e, err := newEdit(o)
		if err == nil {
			e.repoint(kinds, c.options.Retire)
		}
		return e, err
	}
	return c.eachPossibleDependent(ctx, func(resource schema.GroupVersionResource, page []metav1.PartialObjectMetadata) error {
		page = slices.DeleteFunc(page, func(o metav1.PartialObjectMetadata) bool { return len(o.OwnerReferences) == 0 })
		b := &batch{cluster: c, resource: resource}
		return b.run(ctx, len(page), func(i int) (metav1.Object, error) {
			listed := &page[i]
			return listed, persist(ctx, func(again bool) (err error) {
				o := listed
				if again {
					if o, err = c.metadata.Resource(resource).Namespace(o.Namespace).Get(ctx, o.Name, metav1.GetOptions{}); err != nil {
						return err
					}
				}
				e, err := prepare(o)
				if err != nil || !e.changed {
					return err
				}
				if wouldPrune(c.definition(resource.GroupResource().String()), resource.Version) {
					return errors.New("its versions differ and its conversion strategy is None, so writing its owner reference would prune it")
				}
				return c.commit(ctx, resource, e)
			})
		})
	})
}

// wouldPrune reports whether a write through a version can lose what is stored.
func wouldPrune(d *definition, through string) bool {
	return d != nil && !crd.UsesWebhook(d) && slices.ContainsFunc(d.Status.StoredVersions, func(name string) bool {
		stored := crd.Version(d, name)
		return stored == nil || !reflect.DeepEqual(stored.Schema, crd.Version(d, through).Schema)
	})
}
