package roundtrip

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/shape"
	"github.com/convgen/convgen/pkg/conversion"
)

// addRules steers to the fields that rules compute, and gives each the values that tell its rule's cases apart.
// A rule's paths may be those of neither version, so the other steps' effects say where they are in each.
func (b *bias) addRules(steps []conversion.Step, old, next *schema.Node) {
	steps = slices.DeleteFunc(steps, leavesInitProvider)
	effects := xslices.Map(steps, func(s conversion.Step) step.Effect { return step.EffectOf(s) })
	for i, s := range steps {
		fields, samples := samplesFor(s)
		in, _ := fieldpath.Parse(fields.In)
		for _, name := range fields.From {
			trip := step.Trip{To: in.Child(name), Down: true}
			trip.Follow(effects[:i])
			b.addSamples(old, trip, samples)
		}
		for _, name := range fields.To {
			trip := step.Trip{To: in.Child(name)}
			trip.Follow(effects[i+1:])
			b.addSamples(next, trip, samples)
		}
	}
}

func (b *bias) addSamples(root *schema.Node, trip step.Trip, samples []any) {
	for _, path := range append(trip.Also, trip.To) {
		field := root.At(path)
		if field == nil {
			continue
		}
		b.addPath(path.String())
		for _, name := range field.Element().Names() {
			b.addPath(path.String(), name)
		}
		b.samples[field] = append(b.samples[field], samples...)
		if element := field.Element(); element != field {
			b.samples[element] = append(b.samples[element], samples...)
		}
	}
}

var (
	durations = []any{"90s", "1m30s", "1h0m0s", "0s", "0", "1.5s", "100ms", "-2m", "1d", "30", "2562047h48m",
		int64(90), int64(3600), 0.25}
	documents = []any{`{"a":1}`, `{"b": [1.0, null], "a": {}}`, "a: 1\n", "# note\nb: [yes, '7']\na: 007\n", "a: 1\na: 2",
		"[]", "- a", "null", "{", "a: &x 1\nb: *x\n---\nc: 2"}
	quoted = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

// samplesFor returns values for the fields of either version. Each field gets those that fit it.
func samplesFor(s conversion.Step) (fields conversion.Fields, samples []any) {
	switch {
	case s.Duration != nil:
		return s.Duration.Fields, durations
	case s.Split != nil:
		return s.Split.Fields, separated(s.Split.Separator)
	case s.Join != nil:
		return s.Join.Fields, separated(s.Join.Separator)
	case s.Pairs != nil:
		pair := func(key string, value any) any {
			if s.Pairs.Value == "" {
				return object{s.Pairs.Key: key}
			}
			return object{s.Pairs.Key: key, s.Pairs.Value: value}
		}
		return s.Pairs.Fields, []any{pair("a", "a"), pair("a", "b"), pair("b", "a"), pair("a", int64(1))}
	case s.Parse != nil:
		return s.Parse.Fields, documents
	case s.Default != nil:
		return s.Default.Fields, decodeAll(s.Default.Value, s.Default.OldValue)
	case s.Copy != nil:
		return s.Copy.Fields, nil
	case s.Union != nil:
		return s.Union.Fields, xslices.Map(s.Union.From, func(name string) any { return name })
	case s.Embed != nil:
		return s.Embed.Fields, embedded(s.Embed.Path)
	case s.CEL != nil:
		for _, expression := range slices.Concat(s.CEL.Up, s.CEL.Down) {
			for _, match := range quoted.FindAllStringSubmatch(expression, -1) {
				text := match[1] + match[2]
				samples = append(samples, text, "a"+text+"7")
			}
		}
		return s.CEL.Fields, samples
	}
	return fields, nil
}

func separated(by string) []any {
	return []any{"a" + by + "b", "a" + by + "7", "7" + by + "007", "a" + by + "7" + by + "c", by, "a" + by, by + "7",
		"a " + by + " b", "a", "b", "7"}
}

// embedded returns schemaless content that has a value at a path, or something else on the way there.
func embedded(text string) (samples []any) {
	path, _ := fieldpath.Parse(text)
	for end := range path {
		for _, value := range []any{"a", int64(7), true, object{}} {
			for _, segment := range slices.Backward(path[:end+1]) {
				value = object{segment.Name: value}
			}
			samples = append(samples, value)
		}
	}
	return samples
}

// decodeAll leaves out what is no JSON.
func decodeAll(texts ...[]byte) (values []any) {
	for _, text := range texts {
		var value any
		if err := unmarshal(text, &value); err == nil {
			values = append(values, value)
		}
	}
	return values
}

// sample returns one of a field's samples now and then, if it fits. Otherwise it returns nil.
func (g *generator) sample(n *schema.Node) any {
	samples := g.bias.samples[n]
	if len(samples) == 0 || g.chance(0.4) {
		return nil
	}
	value := runtime.DeepCopyJSONValue(pick(g, samples...))
	var problems []string
	if !checkTypes(value, n, nil, &problems) || problems != nil || hasUnknownField(value, n) {
		return nil
	}
	return value
}

func hasUnknownField(value any, n *schema.Node) bool {
	isUnknown := func(name string) bool { return n.Member(name) == nil }
	return n.Type != shape.Any && slices.ContainsFunc(sortedKeys(objectAt(value)), isUnknown)
}
