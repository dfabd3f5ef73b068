package migration

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/nearest"
)

// Catalog is a project for callers that need few of its kinds. It is safe for
// concurrent use.
type Catalog struct {
	project *Project
}

// Open finds a project's kinds.
func Open(sources Sources) (*Catalog, error) {
	project, err := Load(sources)
	if err != nil {
		return nil, err
	}
	return &Catalog{project}, nil
}

// Names lists the kinds as Kind.group.
func (c *Catalog) Names() []string {
	names := make([]string, len(c.project.Kinds))
	for i, kind := range c.project.Kinds {
		names[i] = kind.Name()
	}
	return names
}

// Kind returns the kind of that name, Kind.group, with its plan. It returns nil
// and no error if there is none.
func (c *Catalog) Kind(name string) (*Kind, error) {
	return c.project.Kind(name), nil
}

// CheckVersion fails, with advice for --to, unless some kind has the version.
func (c *Catalog) CheckVersion(version string) error {
	var known []string
	for _, kind := range c.project.Kinds {
		known = append(known, kind.Versions()...)
	}
	if slices.Contains(known, version) {
		return nil
	}
	slices.Sort(known)
	return fmt.Errorf("no CRD has the version %q%s; set --to to one of %s", version, nearest.Hint(version, known), strings.Join(slices.Compact(known), ", "))
}
