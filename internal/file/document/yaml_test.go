package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
	kubectl "sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// askedOneByOne has the library encode each string and read it back, which is slow.
func askedOneByOne(text string) *yaml.Node {
	node := new(yaml.Node)
	if text == "<<" || strings.TrimLeft(text, " \t\r\n") != text || strings.ContainsAny(text, "\u2028\u2029") ||
		node.Encode(text) != nil || node.Value != text {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
	}
	return node
}

// readsBack puts two texts in every place that a List has for one.
func readsBack(t *testing.T, a, b string) {
	t.Helper()
	item := map[string]any{a: b, "list": []any{a, []string{b}, map[string]any{}, []int{}, 1.5, nil}, "in": map[string]string{"a": a, b: b}}
	value, err := jsontree.Marshal(map[string]any{"items": []any{item, a, []string{a, b}, item, b}, "z" + b: a, a: b})
	if err != nil {
		t.Fatal(err)
	}
	got, err := ToYAML(value)
	read, readErr := kubectl.YAMLToJSON(got)
	if back, _ := jsontree.Parse(string(read)); err != nil || !jsontree.Equal(back, value) {
		t.Fatalf("%q and %q give (%v)\n%s\nwhich kubectl reads as %s (%v)", a, b, err, got, read, readErr)
	}
	var want bytes.Buffer
	if err := encode(&want, YAMLNode(value, askedOneByOne)); err != nil || want.String() != string(got) {
		t.Fatalf("%q and %q give\n%s\nand the library alone (%v)\n%s", a, b, got, err, &want)
	}
}

var oddTexts = []string{
	"", " ", "\n", "\n\n", "\t", "\r", "a", "two words", "y", "No", "off", "true", "null", "~", "<<", "=", "0", "1", "09", "0x", "0o", "0b",
	"_", "e3", ".", ".inf", ".NaN", "-", "+", ":", ":30", ": ", " #", "#", "---", "...", "2001-01-01", " 10:00:00", "T1:02:03Z",
	"'", `"`, `\`, "|", ">", "?", "&", "*", "!", "%", "@", "[", "{", ",", "é", "😀", "\x00", "\x7f", "\u0085", "\u009f", "\u00a0",
	"\u2028", "\u2029", "\ufeff", "\ufffe", strings.Repeat("long ", 30),
}

func TestYAMLMeansTheSameToKubectl(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func() (joined string) {
		for range 1 + random.IntN(4) {
			joined += oddTexts[random.IntN(len(oddTexts))]
		}
		return joined
	}
	for _, odd := range oddTexts {
		readsBack(t, odd, "1"+odd)
	}
	for range 2000 {
		readsBack(t, text(), text())
	}
}

func FuzzYAMLMeansTheSameToKubectl(f *testing.F) {
	for _, odd := range oddTexts {
		f.Add(odd, "a\n"+odd)
	}
	f.Fuzz(readsBack)
}

// BenchmarkListAsYAML reports how many times as long YAML takes as the same List as JSON.
func BenchmarkListAsYAML(b *testing.B) {
	var rules []string
	for i := range 45 {
		rules = append(rules, fmt.Sprintf(`{"id":"arn:aws:iam::123456789012:role/rule-%d","weight":%[1]d}`, i))
	}
	item := `{"kind":"Thing","spec":{"rules":[` + strings.Join(rules, ",") + `]}}`
	list := Document{JSON: `{"items":[` + strings.Repeat(item+",", 999) + item + `],"kind":"List"}`}
	var asYAML, asJSON time.Duration
	for b.Loop() {
		start := time.Now()
		if _, err := ToYAML(list.Value()); err != nil {
			b.Fatal(err)
		}
		middle := time.Now()
		if err := json.Compact(new(bytes.Buffer), list.Value().Append(nil)); err != nil {
			b.Fatal(err)
		}
		asYAML, asJSON = asYAML+middle.Sub(start), asJSON+time.Since(middle)
	}
	b.ReportMetric(float64(asYAML)/float64(asJSON), "times-JSON")
}
