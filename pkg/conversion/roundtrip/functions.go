package roundtrip

import (
	"bytes"
	"fmt"
	"reflect"

	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/tree/gojson"
	"github.com/convgen/convgen/pkg/conversion/typed"
)

// randomTyped holds a kind's typed functions against the engine, on the walk
// that a seed and a run's number make. It returns how many calls it compared,
// since a Go type may refuse a random value that its schema allows.
func (c *Checker) randomTyped(functions []typed.Function, seed uint64, run int) (compared int, violation *Violation) {
	g := c.generator(seed, run)
	current, forAPIServer := c.randomObject(g, g.IntN(len(c.versions))), g.chance(0.5)
	for range 3 {
		t := trial{current, c.otherVersion(g, current), forAPIServer, fresh}
		function, found := c.functionFor(functions, t)
		if !found {
			return compared, c.violation(t, AlwaysConverts, []string{"no typed function converts this; run convgen generate"})
		}
		result, violation := c.tryTyped(function, t)
		if violation != nil {
			minimize(t.object, func() bool {
				_, smaller := c.tryTyped(function, t)
				if smaller != nil {
					violation = smaller
				}
				return smaller != nil
			})
			return compared, violation
		}
		if result == nil {
			break
		}
		compared++
		if current = result; g.chance(0.5) {
			current = g.edited(current, c.versions[t.to].schema)
		}
		if g.chance(0.1) {
			current = g.forged(current)
		}
	}
	return compared, nil
}

func (c *Checker) functionFor(functions []typed.Function, t trial) (typed.Function, bool) {
	for _, f := range functions {
		if f.From.Group == c.group && f.From.Kind == c.kind && c.position(f.From.Version) == c.versionOf(t.object) && c.position(f.To.Version) == t.to {
			return f, true
		}
	}
	return typed.Function{}, false
}

// tryTyped returns neither if the Go type cannot hold the object.
func (c *Checker) tryTyped(function typed.Function, t trial) (object, *Violation) {
	source, got := function.NewSource(), function.NewResult()
	if kjson.UnmarshalCaseSensitivePreserveInts(encode(t.object), source) != nil {
		return nil, nil
	}
	input := encodeTyped(source)
	want, err := c.byEngine(input, function, t)
	if err == nil {
		err = function.Convert(source, got, c.optionsFor(t.forAPIServer)...)
	}
	if err != nil {
		return nil, c.violation(t, AlwaysConverts, []string{err.Error()})
	}
	result, err := decode(encode(got))
	if err != nil {
		return nil, c.violation(t, AlwaysConverts, []string{err.Error()})
	}
	if faults := differences(nil, want, result); faults != nil {
		return nil, c.violation(t, Pure, append([]string{"the typed function differs from the engine"}, faults...))
	}
	scribble(reflect.ValueOf(got))
	if !bytes.Equal(encodeTyped(source), input) {
		return nil, c.violation(t, Pure, []string{"the typed function changes its source, or shares memory with it"})
	}
	return result, nil
}

func encodeTyped(source any) []byte {
	root, _ := gojson.Encode(source) // it was decoded from JSON
	return []byte(root.String())
}

// byEngine returns the engine's answer, as far as the Go type holds it.
func (c *Checker) byEngine(input []byte, function typed.Function, t trial) (object, error) {
	output, _, err := c.convert(input, t.to, t.forAPIServer)
	if err != nil {
		return nil, err
	}
	held := function.NewResult()
	if err := kjson.UnmarshalCaseSensitivePreserveInts(output, held); err != nil {
		return nil, fmt.Errorf("the Go type cannot hold the engine's result: %w", err)
	}
	return decode(encode(held))
}

// scribble changes everything that can be reached from a value.
func scribble(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		scribble(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				scribble(v.Field(i))
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			scribble(v.Index(i))
		}
	case reflect.Map:
		for _, value := range v.Seq2() {
			scribble(value)
		}
		v.Clear()
	default:
	}
	if v.CanSet() {
		v.SetZero()
	}
}
