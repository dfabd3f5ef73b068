package externalname_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/crossplane/upjet/v2/pkg/types/name"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/externalname"
)

type values = externalname.Values

func wantCause(t *testing.T, err, cause error) {
	t.Helper()
	if !errors.Is(err, cause) {
		t.Errorf("got the error %v, want one that %v", err, cause)
	}
}

func TestParse(t *testing.T) {
	const pair, a = "{{ .parameters.a }}:{{ .external_name }}", ".parameters.a"
	for name, c := range map[string]struct {
		template, id string
		known, want  values
		cause        error
		says         string
	}{
		"fixed text in another case":       {template: "/resourceGroups/{{ .external_name }}", id: "/RESOURCEgroups/Prod", want: values{externalname.Name: "Prod"}},
		"a name with the separator":        {template: pair, id: "x:y:z", known: values{a: "x"}, want: values{a: "x", externalname.Name: "y:z"}},
		"a known name":                     {template: pair, id: "x:y:z", known: values{externalname.Name: "z"}, want: values{a: "x:y", externalname.Name: "z"}},
		"two readings":                     {template: pair, id: "x:y:z", cause: externalname.ErrAmbiguous, says: `.parameters.a may be "x" or "x:y"`},
		"an empty value":                   {template: pair, id: ":z", cause: externalname.ErrNoMatch},
		"a short name":                     {template: pair, id: "z", known: values{a: "x"}, cause: externalname.ErrNoMatch},
		"a known value in another case":    {template: pair, id: "x:z", known: values{a: "X"}, cause: externalname.ErrContradiction, says: `"x" for .parameters.a, which is "X"`},
		"only the wrong value is blamed":   {template: "{{ .parameters.b }}:" + pair, id: "p:q:x:z", known: values{".parameters.b": "p:q", a: "y"}, cause: externalname.ErrContradiction, says: `set: it has "x" for .parameters.a`},
		"a variable twice":                 {template: pair + ":{{ .parameters.a }}", id: "x:y:z:x", want: values{a: "x", externalname.Name: "y:z"}},
		"a variable twice, and two values": {template: pair + ":{{ .parameters.a }}", id: "x:y:z", cause: externalname.ErrNoMatch},
		"the plain use spells a value":     {template: "{{ ToLower .parameters.a }}/" + pair, id: "xy/Xy:z", want: values{a: "Xy", externalname.Name: "z"}},
		"trimmed space and comments":       {template: "/a/ {{- /* c */ -}} {{ .external_name -}} /b", id: "/a/z/b", want: values{externalname.Name: "z"}},
		"too much to search":               {template: "{{ .parameters.c }}:{{ .parameters.b }}:" + pair + "!", id: strings.Repeat("a:", 100_000), cause: externalname.ErrAmbiguous},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := externalname.MustCompile(c.template).Parse(c.id, c.known)
			if wantCause(t, err, c.cause); !maps.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
			testkit.Contains(t, fmt.Sprint(err), c.says)
		})
	}
}

func TestCompileRefusesWhatCannotBeReadBackwards(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "no variable",
		"fixed":                             "no variable",
		"{{ .external_name":                 "unclosed action",
		"{{ .externalName }}":               "{{.externalName}} cannot be read",
		"{{ .parameters }}":                 "cannot be read",
		"{{ .setup.version }}":              "cannot be read",
		"{{ .parameters.a | printf `%s` }}": "cannot be read",
		"{{ .parameters.a | ToLower | ToUpper }}": "cannot be read",
		"{{ with .parameters.a }}a{{ end }}":      "cannot be read",
		"{{ $a := .parameters.a }}":               "cannot be read",
		"{{ (index .parameters.a 1).b }}":         "cannot be read",
		"{{ .external_name | ToLower }}":          "lose the name's case",
		`{{ define "id" }}{{ end }}`:              "no variable",
		`{{ define "other" }}a{{ end }}`:          "no variable",
	} {
		_, err := externalname.Compile(text)
		testkit.Contains(t, fmt.Sprint(err), want)
	}
}

func TestBuildNamesAMissingValue(t *testing.T) {
	_, err := externalname.MustCompile("{{ .parameters.a }}:{{ .external_name }}").Build(values{externalname.Name: "z"})
	testkit.Contains(t, fmt.Sprint(err), ".parameters.a has no value")
}

func TestFieldsAreNamedAsUpjetNamesThem(t *testing.T) {
	for _, snake := range []string{"region", "resource_group_name", "api_id", "s3_bucket", "ec2instance_id", "destination_ipv6cidr", "route_53"} {
		if got, want := externalname.Variable(".parameters."+snake).Field(), name.NewFromSnake(snake).LowerCamelComputed; got != want {
			t.Errorf("%s is %s, want %s", snake, got, want)
		}
	}
	if got := externalname.Variable(".parameters.lex_bot[0].lex_region").Field(); got != "lexBot[0].lexRegion" {
		t.Errorf("a nested field is %s", got)
	}
}

// The alphabet is small and has the separators, so that values often hold them.
func TestRandomTemplatesRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters ...string) (text string) {
		for range 1 + random.IntN(4) {
			text += letters[random.IntN(len(letters))]
		}
		return text
	}
	unique := 0
	for range 3000 {
		text, upper, given := "", "", values{}
		variables := []externalname.Variable{externalname.Name, ".parameters.a", ".parameters.b", ".setup.configuration.c"}[:1+random.IntN(4)]
		for _, i := range random.Perm(len(variables)) {
			fixed, action := word("/", ":", "a", "é"), "{{ "+string(variables[i])+" }}"
			text, upper = text+fixed+action, upper+strings.ToUpper(fixed)+action
			given[variables[i]] = word("a", "A", "b", "é", "/", ":", "{{", "\n")
		}
		template := externalname.MustCompile(text)
		id, err := template.Build(given)
		testkit.Must(t, err)
		if want := buildByUpjet(t, template, given); id != want {
			t.Fatalf("%s built %q, and upjet %q", text, id, want)
		}
		id, err = externalname.MustCompile(upper).Build(given)
		testkit.Must(t, err)
		known := maps.Clone(given)
		delete(known, variables[random.IntN(len(variables))])
		if got, err := template.Parse(id, known); !maps.Equal(got, given) {
			t.Fatalf("%s read %q with %q as %q (%v), want %q", text, id, known, got, err, given)
		}
		// Alone, an ID gives its own values or none.
		if got, err := template.Parse(id, nil); maps.Equal(got, given) {
			unique++
		} else if !errors.Is(err, externalname.ErrAmbiguous) {
			t.Fatalf("%s read %q as %q (%v), want %q", text, id, got, err, given)
		}
	}
	if unique < 1000 || unique > 2900 {
		t.Errorf("%d of the IDs had one reading, so one outcome is hardly tested", unique)
	}
}
