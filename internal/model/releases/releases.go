// Package releases finds the releases of a provider that an upgrade cannot skip.
package releases

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/xpkg"
)

// ErrNoWay says that the target cannot be installed, with or without stops. Any other error is a failure to tell.
var ErrNoWay = errors.New("no releases lead to the target")

// Release is one end of an upgrade.
type Release struct {
	// Reference is its package's. For a folder or a cluster, it is what messages call that.
	Reference string
	CRDs      []*crd.CRD
}

// Stop is a release to install on the way. Objects must be migrated to its storage versions before the next.
type Stop struct {
	Reference string
	// Reason says why it cannot be skipped: "it stores v1beta2 of A in place of v1beta1, which NEXT lacks".
	Reason string
	// Warning is a risk in installing it that no choice of releases avoids, or "".
	Warning string
}

// Stops returns the releases to install between two, the oldest first. They are tags of the target's
// repository, and no pre-releases. It asks the registry only if going straight has an obstacle.
func Stops(ctx context.Context, installed, target Release) ([]Stop, error) {
	from, errFrom := newRelease(installed.Reference, installed.CRDs)
	to, errTo := newRelease(target.Reference, target.CRDs)
	if err := errors.Join(errFrom, errTo); err != nil {
		return nil, err
	}
	s := newSearch(from, to)
	_, last := split(target.Reference)
	if last == "" && s.best == nil {
		return nil, fmt.Errorf("%w from %s: %s; name the target as a package with a version for its tag, "+
			"so that convgen can look for releases between", ErrNoWay, from.reference, s.blockers())
	}
	if last != "" && !s.isDone() {
		_, first := split(installed.Reference) // of any repository, since packages move and have mirrors
		if err := s.read(ctx, first); err != nil {
			return nil, fmt.Errorf("look for releases between %s and %s: %w", from.reference, to.reference, err)
		}
	}
	return s.stops()
}

// read adds the releases between a version and the target. Without that version, it ends at one that is
// like the installed release, since that or an older one could be a downgrade.
func (s *search) read(ctx context.Context, first string) error {
	repository, last := split(s.target.reference)
	tags, err := xpkg.Tags(ctx, s.target.reference)
	if err != nil {
		return err
	}
	for _, tag := range slices.Backward(tags) {
		v := asVersion(tag)
		if semver.Prerelease(v) != "" || semver.Compare(v, first) <= 0 || semver.Compare(v, last) >= 0 {
			continue
		}
		r, err := pull(ctx, repository+":"+tag)
		if err != nil || first == "" && r.isLike(s.installed) {
			return err
		}
		if s.add(r); s.isDone() {
			break
		}
	}
	return nil
}

func pull(ctx context.Context, reference string) (*release, error) {
	pulled, err := xpkg.Pull(ctx, reference)
	if err != nil {
		return nil, err
	}
	crds, err := crd.Load(pulled.File)
	if err != nil {
		return nil, err
	}
	return newRelease(reference, crds)
}

// isLike compares the kinds that both have, since a cluster may have others and lack some.
func (r *release) isLike(other *release) bool {
	for name, k := range r.kinds {
		if same, has := other.kinds[name]; has && !reflect.DeepEqual(k, same) {
			return false
		}
	}
	return true
}

// split gives no version for a digest alone, or for a tag that moves, such as v1.
func split(reference string) (repository, version string) {
	tagged, _, _ := strings.Cut(reference, "@")
	if !xpkg.IsReference(tagged) {
		return "", ""
	}
	at := strings.LastIndex(tagged, ":")
	if version = asVersion(tagged[at+1:]); semver.Canonical(version) != version {
		version = ""
	}
	return tagged[:at], version
}

func asVersion(tag string) string { return "v" + strings.TrimPrefix(tag, "v") }
