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

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
)

// surveyor finds the spec values that migrating a kind would discard, before any object is written.
type surveyor struct {
	*cluster
	kind  *kind
	found []loss
	// kept has digests of the scalars that the storage version shows in spec. It leaves out an
	// object with records, since that was converted by convgen's webhook, which drops nothing.
	kept map[types.UID][]uint64
	seed maphash.Seed
}

func (c *cluster) survey(ctx context.Context, k *kind) ([]loss, error) {
	s := &surveyor{cluster: c, kind: k, kept: map[types.UID][]uint64{}, seed: maphash.MakeSeed()}
	others := slices.DeleteFunc(servedVersions(k.installed), func(version string) bool {
		return version == k.storage || version != k.retire && !k.isStored(version)
	})
	if k.retire == "" && len(others) == 0 {
		return nil, nil
	}
	if err := s.each(ctx, k.storage, s.readStored); err != nil {
		return nil, err
	}
	for _, version := range others {
		if len(s.kept) == 0 {
			break
		}
		if err := s.each(ctx, version, s.readOther); err != nil {
			return nil, err
		}
	}
	return s.found, nil
}

func (s *surveyor) each(ctx context.Context, version string, visit func(context.Context, *object) error) error {
	var failure error
	err := s.eachObject(ctx, resourceAt(s.kind.installed, version), func(o *object) {
		if failure == nil {
			failure = visit(ctx, o)
		}
	})
	if err != nil {
		return fmt.Errorf("cannot list %s: %w; %s", version, err, remedyFor(err, runAgain))
	}
	return failure
}

// readStored finds what an object's records hold for the retiring version.
func (s *surveyor) readStored(ctx context.Context, o *object) error {
	k := s.kind
	if o.GetAnnotations()[record.Key] == "" {
		s.kept[o.GetUID()] = s.digests(o)
	}
	if k.retire == "" {
		return nil
	}
	values := savedFor(o, k.retire)
	if len(retiredEntries(k, o, k.retire, "")) > 0 || len(values) > 0 && !k.has(k.retire) {
		if err := s.cannotCarry(k); err != nil {
			return fmt.Errorf("refused: %w", err)
		}
	}
	if len(values) == 0 {
		return nil
	}
	shown, err := o, error(nil)
	if s.safeguards.AllowLoss {
		shown, err = s.show(ctx, o)
	}
	if err != nil {
		return s.unreadable(o, err)
	}
	s.found = append(s.found, newLoss(discardFinding(k, o, k.retire, values), shown, values))
	return nil
}

// show returns an object at the retiring version. The webhook may have rules that the plan lacks.
func (s *surveyor) show(ctx context.Context, o *object) (*object, error) {
	if serves(s.kind.installed, s.kind.retire) {
		return s.get(ctx, resourceAt(s.kind.installed, s.kind.retire), o)
	}
	return s.kind.convert(o, s.kind.retire)
}

func (s *surveyor) unreadable(o *object, err error) error {
	if isGone(err, o) {
		return nil
	}
	return fmt.Errorf("cannot tell what %s would lose: %s; %s", nameOf(o), describe(err), remedyFor(err, runAgain))
}

// readOther finds what a webhook that keeps no records, such as upjet's own, drops on the way to the storage version.
func (s *surveyor) readOther(ctx context.Context, o *object) error {
	kept, unrecorded := s.kept[o.GetUID()]
	if !unrecorded || includes(kept, s.digests(o)) {
		return nil
	}
	k, version := s.kind, versionOf(o.GetAPIVersion())
	values, err := s.droppedByWrite(ctx, o)
	if err != nil {
		return s.unreadable(o, err)
	}
	if len(values) > 0 {
		f := finding.ValueDiscarded.At(k.in(o, strings.Join(pathsOf(values), ", ")),
			"only "+version+" shows this, and the webhook drops it when the object is stored as "+k.storage,
			remedyLoss)
		s.found = append(s.found, newLoss(f, o, values))
		return nil
	}
	if version != k.retire {
		return nil
	}
	// The webhook has a place of its own for such values, which nothing reads once the version is gone.
	converted, err := k.convert(o, k.storage)
	if err != nil {
		return s.unreadable(o, err)
	}
	if values = savedFor(converted, version); len(values) > 0 {
		s.found = append(s.found, newLoss(discardFinding(k, o, version, values), o, values))
	}
	return nil
}

// droppedByWrite asks the API server: it answers a dry run with the object as it would read it back from storage.
func (s *surveyor) droppedByWrite(ctx context.Context, o *object) (values []setting, _ error) {
	k, version := s.kind, versionOf(o.GetAPIVersion())
	if !k.isStored(version) {
		return nil, nil
	}
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q}}`, o.GetResourceVersion())
	options := metav1.PatchOptions{FieldManager: fieldManager, DryRun: []string{metav1.DryRunAll}}
	written, err := s.objects.Resource(resourceAt(k.installed, version)).Namespace(o.GetNamespace()).
		Patch(ctx, o.GetName(), types.MergePatchType, patch, options)
	if apierrors.IsConflict(err) { // someone else has stored it since
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	after := k.view(written)
	for _, n := range k.view(o).nodes {
		if n.isSetting() && n.isScalar() && !after.has(n) {
			text, failure := json.Marshal(n.value)
			values, err = append(values, setting{n.path.String(), text}), errors.Join(err, failure)
		}
	}
	return values, err
}

func (s *surveyor) digests(o *object) (digests []uint64) {
	for _, n := range s.kind.view(o).nodes {
		if n.isSetting() && n.isScalar() {
			digests = append(digests, maphash.String(s.seed, fmt.Sprint(n.value)))
		}
	}
	slices.Sort(digests)
	return digests
}

// includes reports whether a sorted list has each item of another, and as often.
func includes(whole, part []uint64) bool {
	for _, item := range part {
		at, found := slices.BinarySearch(whole, item)
		if !found {
			return false
		}
		whole = whole[at+1:]
	}
	return true
}
