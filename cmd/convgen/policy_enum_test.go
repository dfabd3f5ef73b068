package main

import (
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestAPolicyWithNoTranslationStopsOnlyWhatItConcerns(t *testing.T) {
	for _, c := range []struct{ single, actions, version, concerned string }{
		{"FullControl|ObserveOnly|Paused", "str", "v1beta1", "managementPolicy: Paused"},
		{"FullControl|OrphanOnDelete", "str", "v1beta2", "managementPolicies: [Observe]"},
		{"FullControl|ObserveOnly|OrphanOnDelete", "Observe|*", "v1beta1", "managementPolicy: OrphanOnDelete"},
	} {
		t.Run(c.single, func(t *testing.T) {
			t.Chdir(t.TempDir())
			testkit.Write(t, "", "package/crds/thing.json",
				testkit.CRD(t, "Thing", "managementPolicy: "+c.single, "managementPolicies: ['"+c.actions+"']"))
			thing := func(version, spec string) string {
				return testkit.Write(t, "", "thing.yaml",
					"{apiVersion: "+testkit.Group+"/"+version+", kind: Thing, metadata: {name: a}, spec: {"+spec+"}}")
			}
			testkit.Contains(t, convgen(t, exitClean, "", "diff").stdout, "(values: ")
			for _, command := range []string{"generate", "serve"} {
				testkit.Contains(t, convgen(t, exitFailure, "", command).stderr, "spec.managementPolicy:")
			}

			file := thing("v1beta1", "managementPolicy: FullControl")
			converted := convgen(t, exitClean, "", "convert", "-o", "json", file)
			testkit.Contains(t, converted.stdout, `"managementPolicies":["*"]`)
			convgen(t, exitClean, "", "migrate", "--write", file)
			testkit.Contains(t, testkit.Read(t, file), "managementPolicies")

			file = thing(c.version, c.concerned)
			convgen(t, exitClean, "", "convert", "--to", c.version, file)
			other := map[string]string{"v1beta1": "v1beta2", "v1beta2": "v1beta1"}[c.version]
			testkit.Contains(t, convgen(t, exitFailure, "", "convert", "--to", other, file).stderr, "no translation")
			if c.version == "v1beta1" {
				convgen(t, exitFindings, "", "migrate", "--write", file)
				testkit.Contains(t, testkit.Read(t, file), c.concerned)
			}
		})
	}
}
