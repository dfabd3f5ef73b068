package gotemplating

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

func rendered(t *testing.T, text string) ([]*jsontree.Node, error) {
	t.Helper()
	r, err := InputOf(nil).newRenderer([]string{text})
	testkit.Must(t, err)
	return r.render(jsontree.NewObject())
}

func TestRenderingIsLimited(t *testing.T) {
	for _, text := range []string{
		`{{ range 1000000000000 }}{{ end }}`,
		`{{ until 1000000000000 }}`,
		`{{ $s := "a" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`,
		`{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}`,
		`{{ $d := dict }}{{ set $d "self" $d | toYaml }}`,
		`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`,
		`{{ range 4000 }}{{ repeat 4000 "a" }}{{ end }}`,
	} {
		if _, err := rendered(t, text); !errors.Is(err, errLimit) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestRenderingReadsNothingOutside(t *testing.T) {
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		_, err := rendered(t, `kind: {{ `+name+` "" }}`)
		if err == nil || !strings.Contains(err.Error(), "does not run") {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestRenderingIsRepeatable(t *testing.T) {
	const text = `kind: '{{ randAlphaNum 9 }} {{ uuidv4 }} {{ now }} {{ keys (dict "a" 1 "b" 2 "c" 3 "d" 4 "e" 5) }}'`
	first, err := rendered(t, text)
	second, errSecond := rendered(t, text)
	testkit.Must(t, errors.Join(err, errSecond))
	if len(first) != 1 || !slices.EqualFunc(first, second, jsontree.Equal) {
		t.Errorf("%v, and then %v", first, second)
	}
}
