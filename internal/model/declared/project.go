package declared

import (
	"errors"
	"strings"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/migration"
)

// Answer is all that a provider says about replacement.
type Answer struct {
	// Paths maps Kind.group to its immutable leaves. It is nil if nothing speaks of replacement.
	Paths map[string][]string
	// MayReplace maps Kind.group to the text of its annotation [config.MayReplaceKey], if it has one.
	MayReplace map[string]string
	// Replaceable picks the kinds whose managementPolicies may name Replace.
	Replaceable []config.Pattern
}

// ForProject resolves every kind. The CRDs' stamps count only where there is
// neither file, so that what was stamped earlier does not outlive its source.
func ForProject(project *migration.Project, file, configFile string) (Answer, error) {
	kinds := xslices.Map(project.Kinds, (*migration.Kind).Name)
	f, err := Load(file, configFile, kinds)
	if err != nil {
		return Answer{}, err
	}
	useStamps := file+configFile == ""
	type stamps struct {
		paths      []string
		mayReplace string
	}
	found, err := parallel.Map(project.Kinds, func(kind *migration.Kind) (stamps, error) {
		if !f.Names(kind.Name()) && (!useStamps || !isStamped(kind)) {
			return stamps{}, nil
		}
		resolved, err := f.Resolve(kind, useStamps)
		if err != nil {
			return stamps{}, err
		}
		mayReplace, err := resolved.mayReplaceStamp()
		return stamps{resolved.Paths(), mayReplace}, err
	})
	if err := errors.Join(err, f.Unmatched()); err != nil {
		return Answer{}, err
	}
	answer := Answer{Paths: map[string][]string{}, MayReplace: map[string]string{}, Replaceable: f.Config.Replaceable}
	for i, kind := range found {
		if kind.paths != nil {
			answer.Paths[kinds[i]] = kind.paths
		}
		if kind.mayReplace != "" {
			answer.MayReplace[kinds[i]] = kind.mayReplace
		}
	}
	if len(answer.Paths) == 0 && file == "" && f.Empty() && answer.Replaceable == nil {
		answer.Paths = nil
	}
	return answer, nil
}

func isStamped(kind *migration.Kind) bool {
	return strings.Contains(kind.Annotation(config.StampKey), "immutable") ||
		kind.Annotation(config.MayReplaceKey) != ""
}
