package tfplugin

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/convgen/convgen/internal/support/xslices"
)

// Each value of a group is changed into each other, so these bound the plans for one field.
const mostSamples, mostGroups = 8, 4

var (
	// Digits pass for a size and for a version, which often may grow but not shrink.
	plainTexts = [][]string{{"alpha", "beta"}, {"1", "2"}}
	// formats are for a field whose name or description has the word, or that refuses plain text.
	formats = []struct{ word, one, other string }{
		{"json", `{"a":1}`, `{"b":2}`},
		{"ip", "192.0.2.1", "192.0.2.2"},
		{"cidr", "192.0.2.0/24", "198.51.100.0/24"},
		{"url", "https://a.invalid/a", "https://b.invalid/b"},
		{"email", "a@a.invalid", "b@b.invalid"},
		{"uuid", "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"},
		{"timestamp", "2100-01-01T00:00:00Z", "2101-01-01T00:00:00Z"},
		{"duration", "1h", "2h"},
		{"version", "1.0.0", "2.0.0"},
		{"base64", "YWxwaGE=", "YmV0YQ=="},
		{"pem", "-----BEGIN A-----\nYWxwaGE=\n-----END A-----\n", "-----BEGIN A-----\nYmV0YQ==\n-----END A-----\n"},
	}

	word   = regexp.MustCompile(`[a-z0-9]+`)
	quoted = regexp.MustCompile("[`\"']([\\w.:/+-]+)[`\"']")
	listed = regexp.MustCompile(`\[([\w.:/+ ,-]+)]`)
	digits = regexp.MustCompile(`\b\d{1,9}\b`)
)

// samples returns groups of at least two scalars for a field, with the likeliest first. A condition
// on a value mostly names one that the field's description or its validation does.
func (r *resource) samples(ctx context.Context, f *field) [][]cty.Value {
	groups, ok := r.sampled[f]
	if ok {
		return groups
	}
	switch ty := innermost(f.ty); {
	case ty.Equals(cty.Bool):
		groups = [][]cty.Value{{cty.True, cty.False}}
	case ty.Equals(cty.Number):
		groups = r.numbers(ctx, f)
	case ty.Equals(cty.String), f.ty.Equals(cty.DynamicPseudoType):
		groups = r.texts(ctx, f)
	}
	r.sampled[f] = groups
	return groups
}

func (r *resource) numbers(ctx context.Context, f *field) [][]cty.Value {
	usual := []int64{1, 2, 100, 5000}
	said := f.description + r.complaints(ctx, f, cty.NumberIntVal(1)) + r.complaints(ctx, f, cty.NumberIntVal(5000))
	for _, text := range digits.FindAllString(said, mostSamples) {
		number, _ := strconv.ParseInt(text, 10, 64)
		usual = append(usual, number)
	}
	return r.valid(ctx, f, [][]cty.Value{xslices.Map(xslices.Unique(usual), cty.NumberIntVal)})
}

func (r *resource) texts(ctx context.Context, f *field) [][]cty.Value {
	complaints := r.complaints(ctx, f, cty.StringVal(plainTexts[0][0]))
	var named []string
	for _, match := range quoted.FindAllStringSubmatch(strings.ReplaceAll(complaints, `\"`, "")+f.description, -1) {
		named = append(named, match[1])
	}
	for _, match := range listed.FindAllStringSubmatch(complaints, -1) {
		named = append(named, strings.Fields(strings.ReplaceAll(match[1], ",", " "))...)
	}
	// Providers list their values in any order, and also one that is the field's own name.
	named = slices.DeleteFunc(xslices.SortedSet(named), func(text string) bool { return text == f.name })
	if len(named) == 1 {
		named = append(named, plainTexts[0][1])
	}
	groups, last := [][]string{named}, slices.Clone(plainTexts)
	words := word.FindAllString(strings.ToLower(f.name+" "+f.description), -1)
	for _, format := range formats {
		if pair := []string{format.one, format.other}; slices.Contains(words, format.word) {
			groups = append(groups, pair)
		} else if complaints != "" {
			last = append(last, pair)
		}
	}
	groups = append(groups, last...)
	return r.valid(ctx, f, xslices.Map(groups, func(g []string) []cty.Value { return xslices.Map(g, cty.StringVal) }))
}

// valid keeps the values with the fewest complaints, since some complaints are about the fields around it.
// If no group has two of those, any will do: a plan does not validate.
func (r *resource) valid(ctx context.Context, f *field, groups [][]cty.Value) (kept [][]cty.Value) {
	groups = xslices.Filter(groups, func(group []cty.Value) bool { return len(group) > 1 })
	counts := xslices.Map(groups, func(group []cty.Value) []int {
		return xslices.Map(group, func(v cty.Value) int { return strings.Count(r.complaints(ctx, f, v), "\x00") })
	})
	fewest := slices.Min(slices.Concat(counts...))
	for i, group := range groups {
		var best []cty.Value
		for j, value := range group {
			if counts[i][j] == fewest && len(best) < mostSamples {
				best = append(best, value)
			}
		}
		if len(best) > 1 {
			kept = append(kept, best)
		}
	}
	if kept == nil {
		return [][]cty.Value{groups[0][:2]}
	}
	return kept[:min(len(kept), mostGroups)]
}

// complaints are the errors of validating one value of a field, each ended by a zero byte.
func (r *resource) complaints(ctx context.Context, f *field, scalar cty.Value) string {
	if r.unvalidated[f] {
		return ""
	}
	config, err := r.encode(r.config(ctx, r.root, setting{bare: true}, f, wrap(f.ty, scalar)))
	var answer response
	if err == nil {
		answer, err = r.provider.call(ctx, validateConfig, request{TypeName: r.name, Config: config})
	}
	r.unvalidated[f] = err != nil
	var all []string
	for _, d := range answer.Diagnostics.errors() {
		text, at := d.Summary+" "+d.Detail, d.Attribute.String()
		if within(f.path, at) || at == "" && strings.Contains(text, f.name) {
			all = append(all, text+"\x00")
		}
	}
	return strings.Join(xslices.Sorted(all), "")
}

// respellings are pairs that many providers take for one value.
func respellings(text string) [][2]string {
	return [][2]string{
		{strings.ToLower(text), strings.ToUpper(text)},
		{text, text + "\n"}, {text, text + "."}, {text, text + "/"},
		{`{"a":1,"b":2}`, `{"b": 2, "a": 1}`},
	}
}
