package upjet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/pkg/conversion"
)

// checkHooks fails unless every hook has a function. The one that stands for the provider's own converters needs
// none while those are there to convert its pair of versions, since the engine then never gets to it.
func (a *adapter) checkHooks() error {
	var standIns []conversion.Hook
	for kind, r := range a.routes {
		if r.ownUpTo == "" {
			continue
		}
		plan, err := a.converter.Plan(kind.Group, kind.Kind)
		if err != nil {
			return err
		}
		byEngine := conversion.Plan{Hops: plan.Hops[slices.Index(r.versions, r.ownUpTo):]}
		if !slices.Contains(byEngine.Hooks(), step.UpjetHook) {
			standIns = append(standIns, conversion.NewHook[struct{}, struct{}](kind.String(), step.UpjetHook, nil, nil))
		}
	}
	err := a.converter.CheckHooks(append(slices.Clip(a.options), conversion.WithHooks(standIns...))...)
	if err != nil && strings.Contains(err.Error(), strconv.Quote(step.UpjetHook)) {
		return fmt.Errorf("%w\nthe hook %s stands for converters that are gone; put them back, or write rules "+
			"in its place and run convgen generate", err, step.UpjetHook)
	}
	return err
}
