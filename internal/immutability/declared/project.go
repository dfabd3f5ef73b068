package declared

import (
	"errors"
	"strings"

	"github.com/convgen/convgen/internal/config"
	"github.com/convgen/convgen/internal/parallel"
	"github.com/convgen/convgen/pkg/migration"
)

// Answer is all that a provider says about replacement.
type Answer struct {
	// Paths maps Kind.group to its immutable leaves. It is nil if nothing speaks of replacement.
	Paths map[string][]string
	// Replaceable picks the kinds whose managementPolicies may name Replace.
	Replaceable []config.Pattern
}

// ForProject resolves every kind. The CRDs' stamps count only where there is
// neither file, so that what was stamped earlier does not outlive its source.
func ForProject(project *migration.Project, file, configFile string) (Answer, error) {
	kinds := make([]string, len(project.Kinds))
	for i, kind := range project.Kinds {
		kinds[i] = kind.Name()
	}
	f, err := Load(file, configFile, kinds)
	if err != nil {
		return Answer{}, err
	}
	useStamps := file+configFile == ""
	found, err := parallel.Map(project.Kinds, func(kind *migration.Kind) ([]string, error) {
		if !f.Names(kind.Name()) && (!useStamps || !strings.Contains(kind.Annotation(config.StampKey), "immutable")) {
			return nil, nil
		}
		resolved, err := f.Resolve(kind, useStamps)
		if err != nil {
			return nil, err
		}
		return resolved.Paths(), nil
	})
	if err := errors.Join(err, f.Unmatched()); err != nil {
		return Answer{}, err
	}
	answer := Answer{Paths: map[string][]string{}, Replaceable: f.Config.Replaceable}
	for i, paths := range found {
		if paths != nil {
			answer.Paths[kinds[i]] = paths
		}
	}
	if len(answer.Paths) == 0 && file == "" && f.Empty() && answer.Replaceable == nil {
		answer.Paths = nil
	}
	return answer, nil
}
