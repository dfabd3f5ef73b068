package terraform

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/crossplane/upjet/v2/pkg/config"

	"github.com/convgen/convgen/internal/crossplane/tfplugin"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
)

const (
	// planTimeout is far more than a plan needs, so that a busy machine writes the same list.
	planTimeout = 20 * time.Second
	// mostProcesses bounds the memory. Each plans one change at a time, so that a crash is that change's.
	mostProcesses = 4
)

// kindOf is a Terraform resource in one scope.
type kindOf struct {
	name       string
	configured *config.Resource
}

// addFromBinary adds the kinds of each Terraform resource.
func (r Result) addFromBinary(ctx context.Context, resources map[string][]kindOf) error {
	names := slices.Sorted(maps.Keys(resources))
	path, err := tfplugin.Locate()
	if err != nil {
		return fmt.Errorf("%s runs Terraform's CLI, so convgen must ask the Terraform provider: %w", names[0], err)
	}
	// A provider ignores Ctrl-C, and would outlive this program.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	idle := make(chan *tfplugin.Provider, min(runtime.GOMAXPROCS(0), len(names), mostProcesses))
	for range cap(idle) {
		binary, err := tfplugin.Start(ctx, path, planTimeout)
		if err != nil {
			return err
		}
		defer binary.Close()
		if err := binary.Has(names); err != nil {
			return err
		}
		idle <- binary
	}
	found, err := parallel.Map(names, func(name string) (*effects, error) {
		binary := <-idle
		defer func() { idle <- binary }()
		return ask(ctx, binary, name, resources[name])
	})
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	for i, name := range names {
		for _, kind := range resources[name] {
			if err := r.add(kind.name, kind.configured, found[i]); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

// ask asks once for all scopes.
func ask(ctx context.Context, binary *tfplugin.Provider, name string, kinds []kindOf) (*effects, error) {
	var paths []string
	for _, kind := range kinds {
		leaves, err := leavesIn(kind.configured, kind.configured.TerraformResource, leaf{})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		paths = append(paths, xslices.Map(leaves, func(l leaf) string { return l.terraformPath })...)
	}
	answers, doubt, err := binary.Ask(ctx, name, xslices.SortedSet(paths))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return askedEffects(answers, doubt), nil
}

func askedEffects(answers map[string]tfplugin.Answer, doubt error) *effects {
	found := newEffects()
	var unanswered []string
	for _, path := range slices.Sorted(maps.Keys(answers)) {
		answer := answers[path]
		found.normalized[path] = answer.Normalized
		switch answer.Effect {
		case tfplugin.MayReplace:
			found.raise(path, mayReplace)
		case tfplugin.Replaces:
			found.raise(path, replaces)
		}
		if answer.Failure != nil {
			unanswered = append(unanswered, path)
		}
	}
	const who = "provider's binary"
	if doubt != nil {
		found.cannotTell(who, "cannot plan a sample of it: "+doubt.Error())
	}
	if len(unanswered) > 0 {
		first, others := unanswered[0], ""
		if len(unanswered) > 1 {
			others = " and " + plural.Count(len(unanswered)-1, "other field")
		}
		found.cannotTell(who, fmt.Sprintf("cannot tell for %s%s: %v", first, others, answers[first].Failure))
	}
	return found
}
