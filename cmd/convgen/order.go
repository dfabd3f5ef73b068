package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/pkg/migration"
)

// reviewOrder warns of pairs that a new version parts, and of the kinds with an
// order that neither their names nor their CRDs show. It returns the latter.
func (f *generateFlags) reviewOrder(project *migration.Project, sources migration.Sources) ([]*migration.Kind, error) {
	kinds, err := unlistedKinds(project, sources.Config)
	for _, kind := range kinds {
		for _, name := range kind.Versions() {
			if warning := crd.WarningIfBetween(name, kind.Versions(), sources.Earlier[kind.Name()]); warning != "" {
				at := finding.Place{Kind: kind.Name(), Subject: kind.Name()}
				f.report(finding.VersionBetween.Atf(at, "%s", warning).AsWarning())
			}
		}
	}
	unstamped := slices.DeleteFunc(kinds, func(kind *migration.Kind) bool {
		return kind.Annotation(config.VersionsKey) != "" || slices.IsSortedFunc(kind.Versions(), apiversion.ByAge)
	})
	for _, kind := range unstamped {
		if f.verify || !f.stamp { // it does not count for --strict, since the first release left its projects so
			f.report(finding.OrderUnstamped.Atf(finding.Place{Kind: kind.Name()},
				"%s keeps the order of its versions, which its CRD does not show to other commands; "+
					"run generate --stamp, or add versions: [%s] to the config",
				kind.Name(), strings.Join(kind.Versions(), ", ")).AsWarning())
		}
	}
	return unstamped, err
}

// warnOfReordered names the kinds that the first release put in another order, where nobody has chosen one.
func (f *projectFlags) warnOfReordered(project *migration.Project) error {
	kinds, err := unlistedKinds(project, f.sources().Config)
	for _, kind := range kinds {
		order := kind.Versions()
		former := slices.SortedFunc(slices.Values(order), apiversion.ByPriority)
		if kind.Annotation(config.VersionsKey) == "" && !slices.Equal(order, former) {
			f.warn(finding.OrderChanged, fmt.Sprintf("%s: objects that convgen's first release stored may lose "+
				"values, since it ordered the versions otherwise; if there are any, add versions: [%s] to the "+
				"config, or else versions: [%s]", kind.Name(), strings.Join(former, ", "), strings.Join(order, ", ")))
		}
	}
	return err
}

// unlistedKinds returns the planned kinds whose versions the config does not list.
func unlistedKinds(project *migration.Project, configPath string) ([]*migration.Kind, error) {
	settings, err := config.Load(configPath)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(project.Planned(), func(kind *migration.Kind) bool {
		isList := func(e config.Entry) bool { return e.Versions != nil && e.Kind.Matches(kind.Name()) }
		return slices.ContainsFunc(settings.Kinds, isList)
	}), nil
}
