package replace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"

	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// former is an object with its changed fields set back, and a client for it.
type former[M resource.Managed] struct {
	object M
	client managed.TypedExternalClient[M]
	// requested is the object as it was read, and earlier the same with the fields set back.
	requested, earlier *jsontree.Node
}

// findFormer looks for a missing resource where it was last seen. A region or a
// parent's name is part of its address, so a change there hides it, and to create
// another would leak it. It returns the changed fields that it could not set back.
func (e *external[M]) findFormer(ctx context.Context, object M, before *jsontree.Node) (unknown []string, err error) {
	if atProvider(before).Len() == 0 {
		return nil, nil // it was never seen
	}
	earlier, restored := before.Clone(), false
	for _, leaf := range e.immutable {
		block, name := parentOf(earlier.Get("spec").Get("forProvider"), leaf.Path)
		if block == nil || !leaf.Schema.IsScalar() {
			continue
		}
		desired, recorded := leaf.Enforced(before.Get("spec")), e.state.recorded(leaf)
		changed := recorded.ChangedTo(e.state.recordOf(desired).values())
		wasUnset := recorded.Items != nil && desired.Items == nil
		// An exemption, or a new API version, leaves no record.
		differs := recorded.Items == nil && e.state.known && e.state.Phase != creating &&
			immutability.Read(atProvider(before), leaf.Path).Contradicts(desired.Items)
		seen, _ := parentOf(atProvider(before), leaf.Path)
		switch {
		case seen.Get(name) != nil && (changed || wasUnset || differs):
			block.Set(name, seen.Get(name).Clone())
			restored = true
		case changed && !e.state.isCause(leaf.Name()): // a resource that is going may report less
			unknown = append(unknown, leaf.Name())
		}
	}
	if restored {
		if err := e.observeFormer(ctx, object, before, earlier); err != nil {
			return nil, fmt.Errorf("look for the resource by its earlier spec: %w", err)
		}
	}
	return unknown, nil
}

func (e *external[M]) observeFormer(ctx context.Context, object M, requested, earlier *jsontree.Node) (err error) {
	e.former, err = e.lookUp(ctx, object, earlier)
	if e.former == nil {
		return err
	}
	e.former.requested = requested
	found, err := jsontree.Marshal(e.former.object)
	if err != nil {
		return err
	}
	return setAtProvider(object, atProvider(found))
}

// lookUp observes a copy of the object that is as a tree says. It returns nil if that leads to no resource.
func (e *external[M]) lookUp(ctx context.Context, object M, tree *jsontree.Node) (*former[M], error) {
	copied := clone(object)
	if err := overwrite(copied, tree); err != nil {
		return nil, err
	}
	client, err := e.inner.Connect(ctx, copied)
	if err != nil {
		return nil, err
	}
	observation, err := client.Observe(ctx, copied)
	if err != nil || !observation.ResourceExists {
		return nil, errors.Join(err, client.Disconnect(ctx))
	}
	return &former[M]{object: copied, client: client, earlier: tree}, nil
}

// diffAtFormer gives the earlier spec only the changes that would delete the resource, since another
// change may be what hides it. If it is found then, Terraform can be asked after all.
func (e *external[M]) diffAtFormer(ctx context.Context, object M, names []string) (immutability.Diff, error) {
	f := e.former
	partial := f.earlier.Clone()
	for _, leaf := range e.forcing {
		block, name := parentOf(immutability.ForProvider.In(partial), leaf.Path)
		requested, _ := parentOf(immutability.ForProvider.In(f.requested), leaf.Path)
		if block != nil && slices.Contains(names, leaf.Name()) {
			block.Set(name, requested.Get(name).Clone())
		}
	}
	found, err := e.lookUp(ctx, object, partial)
	if err != nil {
		return immutability.Diff{}, err
	}
	if found != nil {
		diff, err := diffOf(found.client)
		return diff, errors.Join(err, found.client.Disconnect(ctx))
	}
	// upjet has dropped its state of the resource, and Delete needs it.
	found, err = e.lookUp(ctx, object, f.earlier)
	if found == nil {
		return immutability.Diff{}, cmp.Or(err, errors.New("the resource is no longer found by its earlier spec"))
	}
	return immutability.Diff{RequiresNew: immutability.Everything}, found.client.Disconnect(ctx)
}

// parentOf returns the object that holds a path's last field. It enters only lists of one.
func parentOf(node *jsontree.Node, path fieldpath.Path) (parent *jsontree.Node, name string) {
	for _, segment := range path[:len(path)-1] {
		if segment.Kind == fieldpath.AnyIndex && node.Len() == 1 {
			node = node.Item(0)
		} else {
			node = node.Get(segment.Name)
		}
	}
	return node, path[len(path)-1].Name
}
