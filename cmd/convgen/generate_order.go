package main

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/pkg/migration"
)

// orderReview is what generate has to say of the kinds whose versions the config does not list.
type orderReview struct {
	// split warns of pairs that a new version parts.
	split finding.List
	// unstamped are the kinds with an order that neither their names nor their CRDs show.
	unstamped []*migration.Kind
}

func reviewOrder(project *migration.Project, sources migration.Sources) (review orderReview, _ error) {
	kinds, err := unlistedKinds(project, sources.Config)
	for _, kind := range kinds {
		order := kind.Versions()
		for _, name := range order {
			if warning := crd.WarningIfBetween(name, order, sources.Earlier[kind.Name()]); warning != "" {
				at := finding.Place{Kind: kind.Name(), Subject: kind.Name()}
				review.split = append(review.split, finding.VersionBetween.Atf(at, "%s", warning).AsWarning())
			}
		}
		if kind.Annotation(config.VersionsKey) == "" && !slices.IsSortedFunc(order, apiversion.ByAge) {
			review.unstamped = append(review.unstamped, kind)
		}
	}
	return review, err
}

// advice does not count for --strict, since the first release left its projects so.
func (r orderReview) advice() (warnings finding.List) {
	for _, kind := range r.unstamped {
		warnings = append(warnings, finding.OrderUnstamped.Atf(finding.Place{Kind: kind.Name()},
			"%s keeps the order of its versions, which its CRD does not show to other commands; "+
				"run generate --stamp, or add versions: [%s] to the config",
			kind.Name(), strings.Join(kind.Versions(), ", ")).AsWarning())
	}
	return warnings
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
