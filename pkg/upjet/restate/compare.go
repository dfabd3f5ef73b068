package restate

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/conversion"
)

// differences lists where the engine does not show what upjet showed, as commands or as a webhook call it.
func (k *kind) differences(engine *conversion.Converter, t *trial) []string {
	if t.failed != nil {
		return nil
	}
	// Rules beside the hook for upjet's converters are judged as if that were gone.
	unhooked := conversion.WithHooks(conversion.NewHook[struct{}, struct{}](k.name, step.UpjetHook, nil, nil))
	source, target := encode(t.source), k.versions[t.to()]
	var compared []byte
	for _, options := range [][]conversion.Option{{unhooked}, {unhooked, conversion.ForAPIServer()}} {
		text, err := engine.Convert(source, target.Version, options...)
		if err == nil && bytes.Equal(text, compared) {
			continue
		}
		var got object
		if err == nil {
			got, err = k.asShown(target, text)
		}
		if err != nil {
			return []string{"convgen fails: " + err.Error()}
		}
		// On its way through the hub, upjet loses what the hub lacks. Each leg is held to the whole rule.
		c := comparison{allowsMore: t.from() != k.hubAt && t.to() != k.hubAt}
		if c.compare(nil, withoutRecords(t.want), withoutRecords(got)); c.found != nil {
			return c.found
		}
		compared = text
	}
	return nil
}

// asShown takes the engine's result through the Go type too, which writes some empty values and leaves others out.
func (k *kind) asShown(v *version, text []byte) (object, error) {
	typed, err := k.typed(v, text)
	if err != nil {
		return nil, err
	}
	return v.shown(typed)
}

// withoutRecords leaves out the annotations in which convgen and upjet keep values for other versions.
func withoutRecords(o object) object {
	metadata, _ := o["metadata"].(object)
	annotations, _ := metadata["annotations"].(object)
	kept := object{}
	maps.Copy(kept, annotations)
	delete(kept, record.Key)
	delete(kept, record.UpjetKey)
	o, copied := maps.Clone(o), object{}
	maps.Copy(copied, metadata)
	o["metadata"], copied["annotations"] = copied, kept
	return o
}

type comparison struct {
	// allowsMore lets convgen show a value where upjet shows none.
	allowsMore bool
	found      []string
}

func (c *comparison) compare(path fieldpath.Path, want, got any) {
	if want == nil && c.allowsMore || reflect.DeepEqual(want, got) {
		return
	}
	wantBlock, wantsBlock := want.(object)
	gotBlock, gotABlock := got.(object)
	wantList, _ := want.([]any)
	gotList, _ := got.([]any)
	before := len(c.found)
	// An absent block is entered too, so that each value that a rule mends counts.
	if (wantsBlock || want == nil) && (gotABlock || got == nil) {
		names := slices.AppendSeq(slices.Collect(maps.Keys(wantBlock)), maps.Keys(gotBlock))
		for _, name := range xslices.SortedSet(names) {
			c.compare(path.Child(name), wantBlock[name], gotBlock[name])
		}
	}
	hasItems := len(wantList) > 0 && len(wantList) == len(gotList)
	for i := 0; i < len(wantList) && (hasItems || got == nil); i++ {
		var item any
		if hasItems {
			item = gotList[i]
		}
		c.compare(path.Item(i), wantList[i], item)
	}
	if len(c.found) == before && !hasItems && (!wantsBlock || !gotABlock) {
		c.found = append(c.found, fmt.Sprintf("%s is %s with upjet, and %s with convgen", path, show(want), show(got)))
	}
}

func show(value any) string {
	if value == nil {
		return "unset"
	}
	return fmt.Sprintf("%.200s", encode(value))
}
