package roundtrip

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/convgen/convgen/internal/tree/gojson"
	"github.com/convgen/convgen/internal/tree/shrink"
	"github.com/convgen/convgen/pkg/conversion/typed"
)

// randomTyped holds a kind's typed functions against the engine, on the walk
// that a seed and a run's number make. It returns how many calls it compared,
// since a Go type may refuse a random value that its schema allows.
func (c *Checker) randomTyped(functions []typed.Function, seed uint64, run int) (compared int, _ *Violation) {
	g := c.generator(seed, run)
	current, forAPIServer := c.randomObject(g, g.IntN(len(c.versions))), g.chance(0.5)
	for range 3 {
		t := trial{current, c.otherVersion(g, current), forAPIServer, fresh}
		at := slices.IndexFunc(functions, func(f typed.Function) bool {
			return f.From.Group == c.group && f.From.Kind == c.kind &&
				c.position(f.From.Version) == c.versionOf(t.object) && c.position(f.To.Version) == t.to
		})
		if at < 0 {
			return compared, c.violation(t, AlwaysConverts, "no typed function converts this; "+regenerate)
		}
		result, violation := c.tryTyped(functions[at], t)
		if violation != nil {
			shrink.Object(t.object, func() bool {
				_, smaller := c.tryTyped(functions[at], t)
				violation = cmp.Or(smaller, violation)
				return smaller != nil
			})
			return compared, violation
		}
		if result == nil {
			break
		}
		compared++
		current = result
		if g.chance(0.5) {
			current = g.edited(current, c.versions[t.to])
		}
		if g.chance(0.1) {
			current = g.forged(current)
		}
	}
	return compared, nil
}

// tryTyped returns neither if the Go type cannot hold the object.
func (c *Checker) tryTyped(function typed.Function, t trial) (object, *Violation) {
	source, got := function.NewSource(), function.NewResult()
	if err := unmarshal(encode(t.object), source); err != nil {
		return nil, nil
	}
	// upjet's ConvertTo and ConvertFrom take the function that the converter knows for these types.
	if linked := c.converter.Function(source, got); linked != nil && t.forAPIServer {
		function.Convert = linked
	}
	input := encodeTyped(source)
	want, err := c.byEngine(input, function, t)
	if err == nil {
		err = function.Convert(source, got, c.optionsFor(t.forAPIServer)...)
	}
	if err != nil {
		return nil, c.violation(t, AlwaysConverts, err.Error())
	}
	result, err := heldBy(function, encode(got))
	if err != nil {
		return nil, c.violation(t, AlwaysConverts, err.Error())
	}
	if problems := differences(nil, want, result); problems != nil {
		return nil, c.violation(t, Pure, slices.Insert(problems, 0, "the typed function differs from the engine")...)
	}
	overwrite(reflect.ValueOf(got))
	if !bytes.Equal(encodeTyped(source), input) {
		return nil, c.violation(t, Pure, "the typed function changes its source, or shares memory with it")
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
	return heldBy(function, output)
}

// heldBy reads JSON into the result's Go type and writes it again. Under omitzero that can
// drop an empty block, so both sides of a comparison go through it.
func heldBy(function typed.Function, text []byte) (object, error) {
	held := function.NewResult()
	if err := unmarshal(text, held); err != nil {
		return nil, fmt.Errorf("the Go type cannot hold the engine's result: %w", err)
	}
	return decode(encode(held))
}

// overwrite changes everything that can be reached from a value.
func overwrite(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		overwrite(v.Elem())
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				overwrite(value)
			}
		}
	case reflect.Slice, reflect.Map:
		for _, value := range v.Seq2() {
			overwrite(value)
		}
		v.Clear()
	}
	if v.CanSet() {
		v.SetZero()
	}
}
