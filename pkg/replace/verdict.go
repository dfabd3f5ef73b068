package replace

import (
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// verdict sorts the fields that force a replacement, by name.
type verdict struct {
	// confirmed have changed since the baseline, and differ from what is observed.
	confirmed []string
	// applied have changed, and the resource already has the new value.
	applied []string
	// unobserved have changed, and the provider does not report them.
	unobserved []string
	// misleading have changed, are not reported, and may be part of the address: all but secrets.
	misleading []string
	// unrecorded differ from what is observed, with no recorded value to have changed.
	unrecorded []string
	// undecided have changed, and Terraform could not be asked about them.
	undecided []string
	// reselected are those of confirmed that a selector may have changed on its own.
	reselected []string
}

func (s *state) judge(leaves []immutability.Leaf, diff immutability.Diff, spec, live *jsontree.Node) (v verdict) {
	for _, leaf := range leaves {
		desired, recorded, observed := leaf.Enforced(spec), s.recorded(leaf), immutability.Read(live, leaf.Path)
		gained := slices.DeleteFunc(slices.Clone(desired.Items), func(item string) bool {
			return slices.Contains(recorded.Items, s.digest(item))
		})
		digests := s.recordOf(desired).values()
		stillHasLost := slices.ContainsFunc(recorded.Without(digests), func(digest string) bool {
			return slices.Contains(s.recordOf(observed).Digests, digest)
		})
		requiresNew := leaf.Overlaps(diff.RequiresNew)
		switch name := leaf.Name(); {
		case !recorded.ChangedTo(digests):
			if requiresNew && observed.Contradicts(gained) {
				v.unrecorded = append(v.unrecorded, name)
			}
		case len(observed.Items) == 0:
			if requiresNew {
				v.unobserved = append(v.unobserved, name)
			}
			if !schema.IsSecretReference(leaf.Path[len(leaf.Path)-1].Name) {
				v.misleading = append(v.misleading, name)
			}
		case leaf.Overlaps(diff.Unknown):
			v.undecided = append(v.undecided, name)
		case !requiresNew:
			// Only the earlier value shows that this is still the resource on record.
			if len(recorded.Without(s.recordOf(observed).values())) > 0 {
				v.applied = append(v.applied, name)
			}
		case observed.Contradicts(gained) || len(gained) == 0 && stillHasLost:
			v.confirmed = append(v.confirmed, name)
			if leaf.IsReselected(spec) {
				v.reselected = append(v.reselected, name)
			}
		default:
			v.applied = append(v.applied, name)
		}
	}
	return v
}

// paths are the fields that an update cannot bring about.
func (v verdict) paths() []string {
	return slices.Concat(v.confirmed, v.undecided, v.unobserved, v.unrecorded)
}

// doubt says why the evidence is too weak to delete on, or "".
func (v verdict) doubt() string {
	switch {
	case v.paths() == nil:
		return "none of the changes is one that replaces; undo them"
	case v.confirmed == nil && v.undecided != nil:
		return "Terraform's diff is not at hand, and it may take the two values as the same; undo the change"
	case v.confirmed == nil && v.unobserved != nil:
		return "status.atProvider does not show the resource's own value, so a difference cannot be confirmed"
	case v.confirmed == nil:
		return "no earlier value is on record; set what status.atProvider shows, " +
			"wait until the object is synced, and make the change again"
	case v.applied != nil:
		return "the resource already has the new value of " + v.applied[0] +
			", so it may not be the one on record; make the changes one at a time"
	case v.misleading != nil:
		return "status.atProvider does not show " + v.misleading[0] +
			", whose new value may lead to another resource; undo that change"
	case len(v.reselected) == len(v.confirmed):
		return "a selector that resolves Always can change the value without anyone asking; use a reference by name"
	}
	return ""
}
