package storage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// surveyor finds the spec values that migrating a kind would discard, before any object is written.
type surveyor struct {
	*cluster
	kind  *kind
	found []loss
	// kept has what the storage version shows of each object.
	kept map[types.UID]digest
}

// surveyable has a finding for a kind with objects that may be stored in a version that cannot be read, and
// that holds more than the storage version. Nothing then tells what they have, so --allow-loss cannot save it.
func (c *cluster) surveyable(ctx context.Context, k *kind) (bool, error) {
	hidden := xslices.Find(k.installed.Status.StoredVersions, func(version string) bool {
		return !serves(k.installed, version) && k.mayDrop(version, k.storage)
	})
	if hidden == "" {
		return true, nil
	}
	page, err := c.metadata.Resource(resourceAt(k.installed, k.storage)).List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return false, fmt.Errorf("cannot list %s: %w; %s", k.storage, listError{err}, remedyFor(err, runAgain))
	}
	if len(page.Items) > 0 {
		c.find(finding.NotValidated.At(k.at("status.storedVersions"),
			hidden+" is stored but not served, and has fields that "+k.storage+" lacks, "+
				"so convgen cannot tell whether the webhook drops a value",
			"install a release that serves "+hidden+" for the migration"))
	}
	return len(page.Items) == 0, nil
}

func (c *cluster) survey(ctx context.Context, k *kind) ([]loss, error) {
	s := &surveyor{cluster: c, kind: k, kept: map[types.UID]digest{}}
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
	s.kept[o.GetUID()] = k.digest(o)
	if k.retire == "" {
		return nil
	}
	if err := k.checkOlder(o); err != nil {
		return fmt.Errorf("refused: %w", err)
	}
	values := k.savedFor(o, k.retire)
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
	kept, listed := s.kept[o.GetUID()]
	if !listed || kept.keeps(s.kind.digest(o)) {
		return nil
	}
	k, version := s.kind, versionOf(o.GetAPIVersion())
	values, err := s.droppedByWrite(ctx, k, o)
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
	if values = k.savedFor(converted, version); len(values) > 0 {
		s.found = append(s.found, newLoss(discardFinding(k, o, version, values), o, values))
	}
	return nil
}
