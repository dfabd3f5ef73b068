package roundtrip_test

import (
	"testing"

	"github.com/convgen/convgen/pkg/conversion"
)

func TestTemplatesWithConditionsKeepTheLaws(t *testing.T) {
	const (
		full      = "{for: {a: str, aRef: ref a, b: 'str?', c: int, d: bool}, init: {a: str, c: int}, at: {id: str}}"
		orSetting = "{{ if .parameters.a }}{{ .parameters.a }}{{ else }}{{ .setup.configuration.s }}{{ end }}"
	)
	for prefix, sample := range map[string]string{
		orSetting + "/{{ .parameters.b }}/": "p/q/z",
		orSetting + "/{{ if .parameters.c }}{{ .parameters.c }}{{ else }}7{{ end }}/" + orSetting + ":":                                  "p/1/p:z",
		"{{ if .parameters.b }}{{ .parameters.b }}/{{ end }}":                                                                            "z",
		"{{ if .parameters.d }}on/{{ .parameters.a }}{{ else }}off/{{ .parameters.b }}{{ end }}/":                                        "off/q/z",
		`{{ if eq .parameters.b "a" }}{{ else if .parameters.a }}x/{{ .parameters.a | ToLower }}/{{ else }}y/{{ end }}`:                  "z",
		"{{ if .parameters.b }}{{ .parameters.b }}{{ else if .setup.configuration.s }}{{ .setup.configuration.s }}{{ else }}a{{ end }}/": "q/z",
		"{{ if .setup.configuration.s }}{{ .setup.configuration.s }}{{ else }}{{ .parameters.b }}{{ end }}/":                             "q/z",
	} {
		rule := "externalName: {template: '" + prefix + "{{ .external_name }}', samples: ['" + sample + "']}"
		for _, old := range []string{full, "{for: {a: str}, init: {a: str, b: str}, at: {id: str}}"} {
			t.Run(prefix, func(t *testing.T) {
				t.Parallel()
				kind := change{old, full, rule}.kind(t)
				if violation := firstViolation(newChecker(t, kind, conversion.New(kind.Plan))); violation != nil {
					t.Error(violation)
				}
			})
		}
	}
}
