package main

import (
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestConvertPrintsWhatItReports(t *testing.T) {
	crds := testkit.Write(t, t.TempDir(), "crd.json", testkit.CRD(t, "DB",
		`{for: {tier: str, mode: "a|b", zone: "str=old"}}`, `{for: {tier: "standard|premium", mode: "a|b", zone: "str=new"}}`))
	for _, c := range []struct {
		given, printed, said string
		exit                 int
	}{
		{`tier: premium, zone: z`, `{"tier":"premium","zone":"z"}`, "", exitClean},
		{`tier: basic, zone: z`, `{"tier":"basic","zone":"z"}`, "stdin:1: DB a: spec.forProvider.tier: v1beta2 would reject it: Unsupported", exitFindings},
		{`mode: c, tier: premium, zone: z`, `"mode":"c"`, "warning: DB a: spec.forProvider.mode: v1beta2 would reject it, as v1beta1 does", exitClean},
		{`tier: premium`, `{"tier":"premium","zone":"old"}`, `warning: DB a: spec.forProvider.zone: unset, it is "old" in v1beta1 and "new"`, exitClean},
		{`zone: z`, `{"zone":"z"}`, `spec.forProvider.tier: it is unset in v1beta1, and would be "standard" in v1beta2`, exitFindings},
	} {
		manifest := "{apiVersion: demo.convgen.dev/v1beta1, kind: DB, metadata: {name: a}, spec: {forProvider: {" + c.given + "}}}"
		result := convgen(t, c.exit, manifest, "convert", "--crds", crds, "-o", "json", "-")
		testkit.Contains(t, result.stdout, "v1beta2", c.printed)
		if testkit.Contains(t, result.stderr, c.said); c.said == "" && result.stderr != "" {
			t.Errorf("%s: %s", c.given, result.stderr)
		}
	}
}
