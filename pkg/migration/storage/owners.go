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

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/progress"
)

// secrets are the one built-in resource that a managed resource owns: its connection details.
var secrets = resourceID{Version: "v1", Resource: "secrets"}

// readable returns the resource through which to read a CRD's objects, if it can have any.
func readable(d *definition) (resourceID, bool) {
	versions := servedVersions(d)
	if len(versions) == 0 || !apihelpers.IsCRDConditionTrue(d, apiextensionsv1.Established) {
		return resourceID{}, false
	}
	return resourceAt(d, versions[0]), true
}

// eachPossibleDependent visits the metadata of every custom resource and Secret, a page at a time.
func (c *cluster) eachPossibleDependent(ctx context.Context, visit func(resourceID, []objectMeta) error) error {
	var resources []resourceID
	if !c.safeguards.SkipSecrets {
		resources = append(resources, secrets)
	}
	for _, d := range c.definitions {
		if resource, ok := readable(d); ok {
			resources = append(resources, resource)
		}
	}
	meter := progress.New(c.options.Progress, "kinds searched for owner references", len(resources))
	defer meter.Finish()
	for _, resource := range resources {
		err := c.eachMetadataPage(ctx, resource, func(page []objectMeta) error { return visit(resource, page) })
		if err := c.noteUnsearched(ctx, resource, "owner references", err); err != nil {
			return err
		}
		meter.Add(1)
	}
	return nil
}

// noteUnsearched turns a failed list into a finding, since one broken kind should not hide the rest.
func (c *cluster) noteUnsearched(ctx context.Context, resource resourceID, what string, err error) error {
	if _, unlisted := errors.AsType[listError](err); !unlisted || ctx.Err() != nil {
		return err
	}
	if !apierrors.IsNotFound(err) {
		remedy := runAgain
		if isDenied(err) && resource == secrets {
			remedy = "grant that right, or leave Secrets out with --skip-secrets"
		} else if isDenied(err) {
			remedy = "grant that right, and run again"
		}
		c.find(finding.NotListed.At(at(resource.GroupResource().String(), "", ""),
			fmt.Sprintf("not searched for %s, so convgen cannot tell: %s", what, err), remedyFor(err, remedy)))
	}
	return nil
}

func (c *cluster) checkOwnerReferences(ctx context.Context, targets []target) error {
	return c.eachPossibleDependent(ctx, func(resource resourceID, page []objectMeta) error {
		for _, o := range page {
			c.find(interrupted(targets, resource, &o)...)
			for i, owner := range o.OwnerReferences {
				if t := targetOf(targets, owner.APIVersion, owner.Kind); t.kind != nil {
					path := fmt.Sprintf("metadata.ownerReferences[%d]", i)
					c.find(t.heldBy(finding.RetiredOwner.Atf(at(resource.GroupResource().String(), nameOf(&o), path),
						"names %s %s as %s, where the garbage collector will not find it; %s",
						owner.Kind, owner.Name, owner.APIVersion, runRetire(t.version))))
				}
			}
		}
		return nil
	})
}

func (c *cluster) repointDependents(ctx context.Context, kinds []*kind) error {
	return c.eachPossibleDependent(ctx, func(resource resourceID, page []objectMeta) error {
		page = slices.DeleteFunc(page, func(o objectMeta) bool { return len(o.OwnerReferences) == 0 })
		b := &batch{cluster: c, resource: resource}
		return b.run(ctx, len(page), func(i int) (metav1.Object, error) {
			return &page[i], retryWrite(ctx, resource, &page[i], c.getMetadata, func(o *objectMeta) error {
				return b.repoint(ctx, kinds, o)
			})
		})
	})
}

func (b *batch) repoint(ctx context.Context, kinds []*kind, o *objectMeta) error {
	e, err := newEdit(o)
	if err != nil {
		return err
	}
	e.repoint(kinds, b.options.Retire)
	if !e.changed {
		return nil
	}
	d := b.definition(b.resource.GroupResource().String())
	if wouldPrune(d, b.resource.Version) {
		return errors.New("its versions differ and its conversion strategy is None, " +
			"so writing its owner reference would prune it")
	}
	isMigrated := slices.ContainsFunc(kinds, func(k *kind) bool { return k.installed == d && k.complete })
	if d != nil && crd.UsesWebhook(d) && !isMigrated {
		if err := b.checkDependent(ctx, d, b.resource.Version, o); err != nil {
			return err
		}
	}
	return b.commit(ctx, e)
}

// wouldPrune reports whether a write through a version, with no webhook, can lose what is stored.
func wouldPrune(d *definition, through string) bool {
	return d != nil && !crd.UsesWebhook(d) && slices.ContainsFunc(d.Status.StoredVersions, func(name string) bool {
		stored := crd.Version(d, name)
		return stored == nil || !reflect.DeepEqual(stored.Schema, crd.Version(d, through).Schema)
	})
}
