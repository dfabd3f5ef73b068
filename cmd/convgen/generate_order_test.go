package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/command/generate"
	"github.com/convgen/convgen/internal/testkit"
)

const thingFile = "package/crds/thing.json"

func writeThing(t *testing.T, versions string) {
	var outlines, renames []string
	for i, name := range strings.Fields(versions) {
		outlines = append(outlines, "for: {size: int}")
		renames = append(renames, fmt.Sprintf(`"name":"v1beta%d"`, i+1), fmt.Sprintf(`"name":%q`, name))
	}
	testkit.Write(t, "", thingFile, strings.NewReplacer(renames...).Replace(testkit.CRD(t, "Thing", outlines...)))
}

// generateInOrder leaves code with that order, and nothing else that shows it, as the first release did.
func generateInOrder(t *testing.T, versions string) {
	t.Chdir(t.TempDir())
	writeThing(t, versions)
	convgen(t, exitClean, "", "generate", "--stamp")
	testkit.Must(t, os.RemoveAll("internal"))
	list := strings.ReplaceAll(versions, " ", ", ")
	testkit.Write(t, "", "convgen.yaml", "kinds: [{kind: Thing.*, versions: ["+list+"]}]")
	convgen(t, exitClean, "", "generate")
	testkit.Write(t, "", "convgen.yaml", "")
}

func TestGenerateKeepsTheOrderOfItsPlans(t *testing.T) {
	const released = "v1beta1 v2beta1 v1"
	const listed = "kinds: [{kind: Thing.*, versions: [v1, v2beta1, v1beta1]}]"
	pair := func(from, to string) string { return "kinds: [{kind: Thing.*, from: " + from + ", to: " + to + "}]" }
	for name, test := range map[string]struct{ before, now, config, warns, fails string }{
		"unchanged":         {before: released, now: released},
		"the oldest gone":   {before: released, now: "v2beta1 v1"},
		"a newer one":       {before: released, now: released + " v2beta2"},
		"an older one":      {before: released, now: "v1alpha1 " + released},
		"by age":            {before: "v1 v2beta1", now: "v1beta1 v1 v2beta1 v2"},
		"a bump to v1":      {before: "v1beta1 v2beta1", now: released, config: pair("v2beta1", "v1")},
		"listed":            {before: released, now: "v1 v2beta1 v1beta1", config: listed},
		"one in between":    {before: released, now: "v1beta1 v1beta2 v2beta1 v1", warns: "between v1beta1 and v2beta1"},
		"in between by age": {before: "v1beta1 v1", now: "v1beta1 v1beta2 v1", warns: "between v1beta1 and v1,"},
		"in between by a rule": {
			before: "v2beta1 v1", now: "v2beta1 v2beta2 v1", config: pair("v2beta1", "v2beta2"), warns: "v2beta2 comes",
		},
		"a rule against it": {before: released, now: released, config: pair("v1", "v2beta1"), fails: "does not go"},
		"another new pair":  {before: released, now: released + " v2", config: pair("v2beta1", "v2"), fails: "choose"},
	} {
		t.Run(name, func(t *testing.T) {
			generateInOrder(t, test.before)
			writeThing(t, test.now)
			testkit.Write(t, "", "convgen.yaml", test.config)
			arguments := []string{"generate", "--stamp", "--strict"}
			switch {
			case test.fails != "":
				testkit.Contains(t, convgen(t, exitFailure, "", arguments...).stderr, test.fails, "versions:")
				return
			case test.warns != "":
				testkit.Contains(t, convgen(t, exitFindings, "", arguments...).stderr, test.warns, "versions:")
			default:
				convgen(t, exitClean, "", arguments...)
			}
			if said := convgen(t, exitClean, "", append(arguments, "--verify")...).stderr; said != "" {
				t.Errorf("afterwards it says %s", said)
			}
			// The stamped CRD alone gives the same plan.
			testkit.Must(t, os.Remove("convgen.yaml"))
			convgen(t, exitClean, "", "generate", "--out", "other")
			for _, out := range []string{"internal/conversions", "other"} {
				if got, _ := generate.EarlierVersions(out); strings.Join(got["Thing."+testkit.Group], " ") != test.now {
					t.Errorf("%s has %v", out, got)
				}
			}
		})
	}
}

func TestVerifyAcceptsAnOrderThatWasNeverStamped(t *testing.T) {
	generateInOrder(t, "v1beta1 v2beta1 v1")
	verify := []string{"generate", "--stamp", "--strict", "--verify"}
	testkit.Contains(t, convgen(t, exitClean, "", verify...).stderr, "versions: [v1beta1, v2beta1, v1]")
	testkit.Write(t, "", "convgen.yaml", "kinds: [{kind: Thing.*, versions: [v1beta1, v2beta1, v1]}]")
	testkit.Contains(t, convgen(t, exitFindings, "", verify...).stdout, "thing.json: stale")
}

func TestGenerateWarnsOfAPlanThatItCannotRead(t *testing.T) {
	generateInOrder(t, "v1beta1 v2beta1 v1")
	replaceIn(t, "internal/conversions/zz_generated.plans."+testkit.Group+".go", `"hops":`, "\n<<<<<<< HEAD\n")
	testkit.Contains(t, convgen(t, exitClean, "", "generate").stderr, "is damaged", "versions:")
}

func TestDiffWarnsOfAVersionInBetween(t *testing.T) {
	t.Chdir(t.TempDir())
	writeThing(t, "v1beta1 v1")
	testkit.Must(t, os.Rename("package", "base"))
	for versions, warns := range map[string]bool{"v1beta1 v1 v1beta2": true, "v1beta1 v1 v2": false} {
		writeThing(t, versions)
		said := convgen(t, exitClean, "", "diff", "--base", "base/crds").stdout
		if strings.Contains(said, "comes between v1beta1 and v1") != warns {
			t.Errorf("with %s: %s", versions, said)
		}
	}
}

func TestServeWarnsUntilAnOrderIsChosen(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, test := range []struct {
		versions, config string
		warns            bool
	}{
		{"v1beta1 v1 v2beta1", "", true},
		{"v1beta1 v1 v2beta1", "kinds: [{kind: Thing.*, versions: [v1beta1, v1, v2beta1]}]", false},
		{"v1beta1 v1 v2", "", false},
	} {
		writeThing(t, test.versions)
		testkit.Write(t, "", "convgen.yaml", test.config)
		said := convgen(t, exitFailure, "", append([]string{"serve", "--certs-dir", "none"}, onLoopback...)...).stderr
		if strings.Contains(said, "versions: [v1beta1, v2beta1, v1]") != test.warns {
			t.Errorf("%+v: %s", test, said)
		}
	}
}
