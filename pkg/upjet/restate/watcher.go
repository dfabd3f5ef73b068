package restate

import (
	"bytes"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	xpresource "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	ujconversion "github.com/crossplane/upjet/v2/pkg/config/conversion"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// watcher notes what a resource's converters do. It is for one conversion at a time.
type watcher struct {
	converters []*converter
	// running stays set if that converter fails.
	running *converter
	// While isTracing, suspects gains the converters that change the result, and the provider's own that run.
	isTracing bool
	suspects  []*converter
}

// newWatcher also returns what to register. upjet picks a converter's stage by its interfaces, so each has a wrapper.
func newWatcher(conversions []ujconversion.Conversion) (w *watcher, watched []ujconversion.Conversion) {
	w = new(watcher)
	for _, conversion := range conversions {
		if conversion == nil {
			continue
		}
		c := identify(conversion)
		c.watcher, w.converters = w, append(w.converters, c)
		if inner, ok := conversion.(ujconversion.PavedConversion); ok {
			watched = append(watched, paved{c, inner})
		}
		switch inner := conversion.(type) {
		case ujconversion.PrioritizedManagedConversion:
			watched = append(watched, prioritized{managed{c, inner}})
		case ujconversion.ManagedConversion:
			watched = append(watched, managed{c, inner})
		}
	}
	return w, watched
}

// run calls a converter, which changes target.
func (c *converter) run(src, dst runtime.Object, target any, convert func() (bool, error)) (bool, error) {
	w := c.watcher
	w.running = c
	applies := c.Applicable(src, dst)
	if applies {
		c.ran[[2]string{versionOf(src), versionOf(dst)}] = true
	}
	var before []byte
	isWatched := applies && (w.isTracing || c.isOwn() && !c.acted)
	if isWatched {
		before = encode(target)
	}
	done, err := convert()
	if err != nil {
		return done, err
	}
	w.running = nil
	if isWatched {
		changed := !bytes.Equal(before, encode(target))
		c.acted = c.acted || changed
		if w.isTracing && changed {
			w.suspects = append(w.suspects, c)
		} else if w.isTracing && c.isOwn() {
			w.suspects = slices.Insert(w.suspects, 0, c)
		}
	}
	return done, nil
}

func versionOf(o runtime.Object) string { return o.GetObjectKind().GroupVersionKind().Version }

// suspect returns the converter that best accounts for the traced conversions, or nil.
func (w *watcher) suspect() (found *converter) {
	for _, c := range w.suspects {
		if c.isOwn() || !found.isOwn() && (found == nil || c.Constructor != identity) {
			found = c
		}
	}
	return found
}

type paved struct {
	*converter
	inner ujconversion.PavedConversion
}

func (p paved) ConvertPaved(src, dst *fieldpath.Paved) (bool, error) {
	from, to := src.UnstructuredContent(), dst.UnstructuredContent()
	return p.run(&unstructured.Unstructured{Object: from}, &unstructured.Unstructured{Object: to}, to,
		func() (bool, error) { return p.inner.ConvertPaved(src, dst) })
}

type managed struct {
	*converter
	inner ujconversion.ManagedConversion
}

func (m managed) ConvertManaged(src, dst xpresource.Managed) (bool, error) {
	return m.run(src, dst, dst, func() (bool, error) { return m.inner.ConvertManaged(src, dst) })
}

type prioritized struct{ managed }

func (prioritized) Prioritized() {}
