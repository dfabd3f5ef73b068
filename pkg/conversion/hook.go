package conversion

import (
	"encoding/json"
	"errors"
	"fmt"

	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// ErrMissingHook is the cause of a failure to convert a kind without its hook.
var ErrMissingHook = errors.New("it needs a hook that only the provider has")

// Hook is a provider's own code for what no other step can do.
type Hook struct {
	kind, name string
	directions [2]hookFunc // by the side that they read
}

// A hookFunc returns the result's Go value as JSON, before and after the provider's function.
type hookFunc func(source, result []byte) (before, after []byte, err error)

// NewHook returns the hook for a kind's (Kind.group) rule of that name. Old and
// New are the Go types of the rule's two versions.
//
// Each function gets the source, and the result of the other steps to change.
// Only its changes are kept, so the fields that a Go type lacks or adds make no
// difference. In metadata it may change annotations other than convgen's.
// Objects can be partial, and the laws bind a hook like any other step: an
// error from it breaks LIST for the whole kind.
func NewHook[Old, New any](
	kind, name string, up func(source *Old, result *New) error, down func(source *New, result *Old) error,
) Hook {
	return Hook{kind: kind, name: name, directions: [2]hookFunc{onJSON(up), onJSON(down)}}
}

func onJSON[Source, Result any](function func(*Source, *Result) error) hookFunc {
	return func(sourceJSON, resultJSON []byte) (before, after []byte, err error) {
		if function == nil {
			return resultJSON, resultJSON, nil
		}
		var source Source
		var result Result
		// Stored data must convert, so a value of the wrong type reads as unset.
		_ = kjson.UnmarshalCaseSensitivePreserveInts(sourceJSON, &source)
		_ = kjson.UnmarshalCaseSensitivePreserveInts(resultJSON, &result)
		before, err = json.Marshal(&result)
		if err != nil {
			return nil, nil, err
		}
		if err := function(&source, &result); err != nil {
			return nil, nil, err
		}
		after, err = json.Marshal(&result)
		return before, after, err
	}
}

// hookName is the step that runs a hook.
type hookName string

func (name hookName) compile(h *hopCompiler) error {
	h.hooks = append(h.hooks, string(name))
	return nil
}

// Only the provider knows what its function changes.
func (hookName) effect(t *step.Trip) { t.Rewritten = true }

func findHook(hooks []Hook, kind, name string) (Hook, error) {
	for _, hook := range hooks {
		if hook.kind == kind && hook.name == name {
			return hook, nil
		}
	}
	return Hook{}, fmt.Errorf("%w: pass conversion.WithHooks(conversion.NewHook(%q, %q, up, down))",
		ErrMissingHook, kind, name)
}

func (h *hop) runHooks(p *pass, source []byte, root *jsontree.Node, kind string, hooks []Hook) error {
	for i := range h.hooks {
		if p.target == older {
			i = len(h.hooks) - 1 - i
		}
		hook, err := findHook(hooks, kind, h.hooks[i])
		if err != nil {
			return err
		}
		if err := hook.run(p.source, source, root); err != nil {
			return fmt.Errorf("hook %s: %w", hook.name, err)
		}
	}
	return nil
}

func (h Hook) run(from side, source []byte, root *jsontree.Node) error {
	beforeJSON, afterJSON, err := h.directions[from](source, root.Append(nil))
	if err != nil {
		return err
	}
	before, _ := jsontree.Parse(string(beforeJSON)) // encoding/json wrote both
	after, _ := jsontree.Parse(string(afterJSON))
	for _, object := range []*jsontree.Node{before, after} {
		if object.Kind() != jsontree.Object {
			return errors.New("its Go type is not an object's")
		}
		keepWhatHooksMayChange(object)
	}
	applyChanges(root, before, after)
	return nil
}

func keepWhatHooksMayChange(object *jsontree.Node) {
	annotations := object.Block("metadata").Block("annotations")
	annotations.Set(record.Key, nil)
	object.Set("metadata", jsontree.NewObject())
	object.Get("metadata").Set("annotations", annotations)
	object.Set("apiVersion", nil)
	object.Set("kind", nil)
}

// applyChanges returns value with the differences between before and after.
func applyChanges(value, before, after *jsontree.Node) *jsontree.Node {
	switch {
	case jsontree.Equal(before, after):
		return value
	case before.Kind() == jsontree.Object && after.Kind() == jsontree.Object:
		if value.Kind() != jsontree.Object {
			value = jsontree.NewObject()
		}
		for _, object := range []*jsontree.Node{before, after} {
			for name := range object.Members() {
				if object == before || before.Member(name) == nil {
					value.Set(name, applyChanges(value.Member(name), before.Get(name), after.Get(name)))
				}
			}
		}
		return value
	case value.Kind() == jsontree.Array && after.Kind() == jsontree.Array &&
		value.Len() == before.Len() && after.Len() == before.Len():
		for i, item := range value.Items() {
			value.SetItem(i, applyChanges(item, before.Item(i), after.Item(i)))
		}
		return value
	}
	return after
}
