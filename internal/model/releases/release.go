package releases

import (
	"slices"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/lock"
)

// release is what an upgrade needs to know of a package. It keeps no schema, since many may be read.
type release struct {
	reference string
	kinds     map[string]kind // by Kind.group
}

type kind struct {
	// versions go from the oldest to the newest.
	versions, served []string
	storage          string
	// pruned are the versions that hold more than the storage version, if no webhook converts them.
	pruned []string
}

func (k kind) has(version string) bool { return slices.Contains(k.versions, version) }

// serves counts the storage version too: a release that does not serve that has a fault that no stop would mend.
func (k kind) serves(version string) bool {
	return version == k.storage || slices.Contains(k.served, version)
}

func newRelease(reference string, crds []*crd.CRD) (*release, error) {
	r := &release{reference, make(map[string]kind, len(crds))}
	for _, c := range crds {
		k, err := newKind(c)
		if err != nil {
			return nil, err
		}
		r.kinds[c.KindName()] = k
	}
	return r, nil
}

func newKind(c *crd.CRD) (k kind, err error) {
	if len(c.Versions) == 1 { // as most kinds have, whose schemas then need no decoding
		return kind{versions: c.Versions, storage: c.Versions[0]}, nil
	}
	stamped := crd.Ordering{Config: new(config.Config), Lock: func() (*lock.Lock, error) { return new(lock.Lock), nil }}
	if k.versions, err = stamped.Sorted(c.KindName(), c.Versions, c.Stamps); err != nil {
		return k, c.Errorf("%w", err)
	}
	definition, err := c.Definition()
	if err != nil {
		return k, err
	}
	if k.storage = crd.StorageVersion(definition); k.storage == "" {
		return k, c.Errorf("%s has no storage version; mark one with storage: true", c.Name)
	}
	schemas := map[string]*schema.Node{}
	for _, version := range definition.Spec.Versions {
		if version.Served {
			k.served = append(k.served, version.Name)
		}
		if crd.UsesWebhook(definition) {
			continue
		}
		if schemas[version.Name], err = schema.FromVersion(&version); err != nil {
			return k, c.Errorf("%s: %w", c.Name, err)
		}
	}
	for name, held := range schemas {
		if !schemas[k.storage].Covers(held) {
			k.pruned = append(k.pruned, name)
		}
	}
	slices.Sort(k.served)
	slices.Sort(k.pruned)
	return k, nil
}
