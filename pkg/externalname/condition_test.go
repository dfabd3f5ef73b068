package externalname_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/externalname"
)

func TestParseChoosesABranch(t *testing.T) {
	const (
		a, b, s, name = ".parameters.a", ".parameters.b", ".setup.configuration.s", externalname.Name
		orSetting     = "{{ if .parameters.a }}{{ .parameters.a }}{{ else }}{{ .setup.configuration.s }}{{ end }}/"
		orGlobal      = "{{ if .parameters.b }}{{ .parameters.b }}{{ else }}global{{ end }}/"
		optional      = "{{ if .parameters.a }}{{ .parameters.a }}/{{ end }}"
		byType        = `{{ if eq .parameters.a "x" }}xs{{ else if eq .parameters.a "y" }}ys{{ else }}{{ .parameters.b }}:{{ end }}/`
	)
	for title, c := range map[string]struct {
		prefix, id         string
		given, known, want values
		cause              error
	}{
		"a parameter before an unknown setting": {prefix: orSetting, id: "p/z", want: values{a: "p", name: "z"}},
		"a known setting before a parameter":    {prefix: orSetting, id: "p/z", known: values{s: "p"}, want: values{s: "p", name: "z"}},
		"another value than the setting":        {prefix: orSetting, id: "p/z", known: values{s: "q"}, want: values{a: "p", s: "q", name: "z"}},
		"a parameter that is unset":             {prefix: orSetting, id: "p/z", given: values{a: ""}, want: values{s: "p", name: "z"}},
		"unset, and another setting":            {prefix: orSetting, id: "p/z", given: values{a: ""}, known: values{s: "q"}, cause: externalname.ErrContradiction},
		"a set parameter hides the setting":     {prefix: orSetting, id: "p/z", known: values{a: "q", s: "p"}, cause: externalname.ErrContradiction},
		"fixed text before a parameter":         {prefix: orSetting + orGlobal, id: "p/global/z", want: values{a: "p", name: "z"}},
		"two parameters in one place":           {prefix: "{{ if .parameters.a }}{{ .parameters.a }}{{ else }}{{ .parameters.b }}{{ end }}/", id: "p/z", cause: externalname.ErrAmbiguous},
		"two names":                             {prefix: optional, id: "p/z", cause: externalname.ErrAmbiguous},
		"one name, once that is decided":        {prefix: optional, id: "p/z", given: values{a: ""}, want: values{name: "p/z"}},
		"eq tells a value":                      {prefix: byType, id: "ys/z", want: values{a: "y", name: "z"}},
		"the last else":                         {prefix: byType, id: "q:/z", want: values{b: "q", name: "z"}},
		"another branch than the given":         {prefix: byType, id: "ys/z", given: values{a: "x"}, cause: externalname.ErrContradiction},
		"no branch":                             {prefix: byType, id: "zs/z", cause: externalname.ErrNoMatch},
	} {
		t.Run(title, func(t *testing.T) {
			got, err := externalname.MustCompile(c.prefix+"{{ .external_name }}").Given(c.given).Parse(c.id, c.known)
			if wantCause(t, err, c.cause); !maps.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestCompileRefusesConditionsThatItCannotRead(t *testing.T) {
	var many strings.Builder
	for i := range 40 {
		fmt.Fprintf(&many, "{{ if .parameters.a%d }}a{{ end }}", i)
	}
	for text, want := range map[string]string{
		"{{ if .external_name }}a{{ end }}":                   "the condition .external_name cannot",
		"{{ if true }}a{{ end }}":                             "the condition true cannot",
		"{{ if eq }}a{{ end }}":                               "the condition eq cannot",
		"{{ if eq .parameters.a }}a{{ end }}":                 "the condition",
		`{{ if eq .parameters.a "" }}a{{ end }}`:              "a text that is not empty",
		"{{ if eq .parameters.a 1 }}a{{ end }}":               "the condition",
		"{{ if eq .parameters.a .parameters.b }}a{{ end }}":   "the condition",
		"{{ if and .parameters.a (len .b) }}a{{ end }}":       "the condition len .b cannot",
		"{{ if $a := .parameters.a }}a{{ end }}":              "the condition",
		"{{ if .parameters.a }}{{ else }}{{ .b }}{{ end }}":   "{{.b}} cannot be read",
		"{{ if .parameters.a }}{{ .external_name }}{{ end }}": "in some branches only",
		"{{ if .parameters.a }}{{ else if len .b }}{{ end }}": "the condition len .b cannot",
		many.String(): "more than 256 ways",
	} {
		_, err := externalname.Compile(text)
		testkit.Contains(t, fmt.Sprint(err), want)
	}
}

var tested = []externalname.Variable{".parameters.a", ".parameters.b", ".parameters.c", ".setup.configuration.s"}

type randomTemplate struct{ *rand.Rand }

func (r randomTemplate) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r randomTemplate) variable() string { return string(tested[r.IntN(len(tested))]) }

func (r randomTemplate) condition(depth int) string {
	switch choice := r.IntN(10); {
	case depth > 0 && choice < 2:
		return r.pick("and", "or") + " (" + r.condition(depth-1) + ") (" + r.condition(depth-1) + ")"
	case depth > 0 && choice == 2:
		return "not (" + r.condition(depth-1) + ")"
	case choice < 5:
		return fmt.Sprintf(r.pick(`eq %s "x"`, `ne %s "x"`, `eq "true" %s`, `eq %s "x" "y"`), r.variable())
	}
	return r.variable()
}

func (r randomTemplate) parts(depth int) (text string) {
	for range r.IntN(3) {
		switch choice := r.IntN(4); {
		case depth > 0 && choice < 2:
			text += "{{ if " + r.condition(2) + " }}" + r.parts(depth-1) +
				r.pick("", "{{ else if "+r.condition(1)+" }}"+r.parts(depth-1)) +
				r.pick("", "{{ else }}"+r.parts(depth-1)) + "{{ end }}"
		case choice == 2:
			text += r.pick("x/", "y:", "global/")
		default:
			text += "{{ " + r.variable() + " }}" + r.pick("/", ":")
		}
	}
	return text
}

// upjet renders, convgen reads, and upjet renders again.
func TestRandomConditionsAgreeWithUpjet(t *testing.T) {
	r, read := randomTemplate{rand.New(rand.NewPCG(1, 2))}, 0
	for range 1500 {
		text, given := r.parts(2)+"{{ .external_name }}"+r.parts(1), values{externalname.Name: r.pick("z", "x", "x/z")}
		for _, v := range tested {
			given[v] = r.pick("", "", "x", "y", "true", "global", "p/q")
		}
		set := maps.Clone(given)
		maps.DeleteFunc(set, func(_ externalname.Variable, value string) bool { return value == "" })
		template := externalname.MustCompile(text)
		want := buildByUpjet(t, template, set)
		id, err := template.Build(given)
		if isIncomplete := strings.Contains(want, "<no value>"); isIncomplete && err != nil {
			continue
		} else if id != want {
			t.Fatalf("%s built %q (%v) from %v, and upjet %q", text, id, err, given, want)
		}
		name := given[externalname.Name]
		delete(given, externalname.Name)
		if got, err := template.Given(given).Parse(id, given); got[externalname.Name] != name {
			t.Fatalf("%s read %q with %v as %v (%v)", text, id, given, got, err)
		}
		for _, known := range []values{nil, {tested[0]: given[tested[0]], tested[3]: given[tested[3]]}} {
			got, err := template.Parse(id, known)
			if errors.Is(err, externalname.ErrAmbiguous) {
				continue
			}
			read++
			if again := buildByUpjet(t, template, got); again != id || got[externalname.Name] != name {
				t.Fatalf("%s read %q with %v as %v (%v), which gives %q", text, id, known, got, err, again)
			}
		}
	}
	if read < 1000 {
		t.Errorf("only %d IDs could be read", read)
	}
}
