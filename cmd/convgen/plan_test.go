package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/command/plan"
	"github.com/convgen/convgen/internal/testkit"
)

const thingKind = "Thing." + testkit.Group

// thingProject has a kind whose bump moved zone, network and size, and made disk an object.
func thingProject(t *testing.T, config string) {
	t.Helper()
	const moved = "zone: str, size: num, network: str, networkRef: ref network, networkSelector: selector network"
	const kept = "tier: str, groups: [str], rules: [{id: str, note: str}]"
	t.Chdir(t.TempDir())
	testkit.Write(t, "", "package/crds/thing.json", testkit.CRD(t, "Thing",
		fmt.Sprintf("{for: {%[1]s, %[2]s, disk: [{type: str}]}, init: {%[1]s, tier: str}, at: {zone: str, size: num}, managementPolicies: [str]}", moved, kept),
		fmt.Sprintf("{for: {%s, %s, disk: {type: str}}, init: {tier: str}, at: {zone: str, size: num}, managementPolicies: [str]}", moved, kept)))
	testkit.Write(t, "", "immutable.yaml", thingKind+`: [zone, network, groups, disk.type, "rules[*].id"]`)
	testkit.Write(t, "", "convgen.yaml", config)
}

// thing writes an object from "version: for: {...}, ...", where the key notes holds its annotations.
func thing(t *testing.T, file, short string) string {
	t.Helper()
	if short == "" {
		return testkit.Write(t, "", file, "")
	}
	version, fields, _ := strings.Cut(short, ": ")
	blocks := testkit.Decode(t, "---\n{"+fields+"}")
	metadata := testkit.Object{"name": "db", "annotations": blocks["notes"]}
	delete(blocks, "notes")
	object := testkit.Whole("Thing", "v1beta"+version, blocks)
	object["metadata"] = metadata
	return testkit.Write(t, "", file, testkit.JSON(t, object))
}

func TestPlanAnswers(t *testing.T) {
	thingProject(t, "")
	const name, externalName = "notes: {crossplane.io/external-name: ", `metadata.annotations["crossplane.io/external-name"]`
	for title, c := range map[string]planCase{
		"a new object":                 {"", "2: for: {zone: a}", "", "create"},
		"an object that goes":          {"1: for: {zone: a}", "", "", "delete"},
		"a mutable field":              {"2: for: {zone: a, tier: x}", "2: for: {zone: a, tier: z}", "", "update tier"},
		"an immutable field":           {"2: for: {zone: a, tier: x}", "2: for: {zone: b, tier: z}", "", "replace zone"},
		"a change within a migration":  {"1: for: {disk: [{type: ssd}]}", "2: for: {disk: {type: hdd}}", "", "replace disk.type"},
		"a pure migration":             {"1: for: {disk: [{type: ssd}]}, init: {zone: a, size: 1}", "2: for: {disk: {type: ssd}, zone: a, size: 1}", "", "none"},
		"a migration back":             {"2: for: {zone: a}", "1: for: {}, init: {zone: a}", "", "none"},
		"the live value agrees":        {"1: init: {zone: a}", "2: for: {zone: a}", "1: at: {zone: a}", "none"},
		"the live value differs":       {"1: init: {zone: a}", "2: for: {zone: a}", "1: at: {zone: b}", "replace zone"},
		"a mutable live value differs": {"1: init: {size: 1}", "2: for: {size: 1}", "2: at: {size: 9}", "update size"},
		"drift that was there before":  {"1: for: {size: 1}", "2: for: {size: 1}", "2: at: {size: 9}", "none"},
		"a change to the live value":   {"2: for: {zone: a}", "2: for: {zone: b}", "2: at: {zone: b}", "none"},
		"a newly set field":            {"2: for: {}", "2: for: {zone: a}", "", "replace zone"},
		"a field that is written down": {"2: for: {}", "2: for: {zone: a}", "2: at: {zone: a}", "none"},
		"an unset field":               {"2: for: {zone: a}", "2: for: {}", "", "update zone"},
		"initProvider alone": {"2: init: {tier: x}", "2: init: {tier: z}",
			"", "may update spec.initProvider.tier"},
		"initProvider as it is live": {"2: init: {tier: x}", "2: init: {tier: z}", "2: for: {tier: z}", "none"},
		"initProvider that loses": {"2: for: {tier: a}, init: {tier: x}", "2: for: {tier: a}, init: {tier: z}",
			"", "none"},
		"initProvider that goes": {"2: init: {tier: x}", "2: init: {}", "", "may update spec.initProvider.tier"},
		"a move that is not reported": {"1: init: {zone: a}", "2: for: {zone: a}",
			"1: at: {size: 1}", "may replace zone"},
		"a move in another spelling": {"1: init: {zone: a}", "2: for: {zone: a}",
			"1: at: {zone: A}", "may replace zone"},
		"a move of a late-initialized": {"1: init: {zone: a}", "2: for: {zone: a}", "1: for: {zone: a}", "none"},
		"an edit beside a move": {"1: init: {zone: a}", "1: for: {tier: x}, init: {zone: a}",
			"1: at: {size: 1}", "update tier"},
		"initProvider that is moved":   {"1: init: {zone: a}", "1: init: {zone: b}", "", "replace zone"},
		"moved by hand":                {"2: init: {tier: x}", "2: for: {tier: x}", "", "none"},
		"moved by hand, and differing": {"1: init: {zone: a}", "1: for: {zone: a}", "1: at: {zone: b}", "replace zone"},
		"another order":                {"2: for: {rules: [{id: a}, {id: b}]}", "2: for: {rules: [{id: b}, {id: a}]}", "", "update rules[*].id"},
		"an item less":                 {"2: for: {groups: [a, b]}", "2: for: {groups: [a]}", "", "replace groups"},
		"another Ref":                  {"1: init: {networkRef: {name: a}}", "2: for: {networkRef: {name: b}}", "", "replace networkRef"},
		"the same Ref":                 {"1: init: {networkRef: {name: a}}", "2: for: {networkRef: {name: a}}", "", "none"},
		"another Selector":             {"2: for: {networkSelector: {matchLabels: {a: b}}}", "2: for: {networkSelector: {matchLabels: {a: c}}}", "", "replace networkSelector"},
		"a Ref beside its value":       {"2: for: {network: x, networkRef: {name: a}}", "2: for: {network: x, networkRef: {name: b}}", "", "none"},
		"another external name":        {"2: " + name + "a}", "2: " + name + "b}", "", "replace " + externalName},
		"its own name":                 {"2: for: {}", "2: " + name + "db}", "", "none"},
		"the name that it has":         {"2: for: {}", "2: " + name + "i-1}", "2: " + name + "i-1}", "none"},
		"an added path":                {"2: for: {tier: x}", "2: for: {tier: z}, notes: {convgen.dev/replace-on-changes: tier}", "", "replace tier"},
		"an exempt path":               {"2: for: {zone: a}", "2: for: {zone: b}, notes: {convgen.dev/replace-on-changes: -zone}", "", "update zone"},
		"the default policies":         {"2: for: {}", `2: managementPolicies: ["*"]`, "", "none"},
		"other policies":               {"2: for: {}", "2: managementPolicies: [Observe]", "", "update spec.managementPolicies"},
	} {
		t.Run(title, c.check)
	}
}

// planCase has three objects for thing, and the action with its paths.
type planCase struct{ older, newer, live, want string }

func (c planCase) check(t *testing.T) {
	exit := exitClean
	if strings.HasPrefix(strings.TrimPrefix(c.want, "may "), "replace") {
		exit = exitFindings
	}
	args := []string{"plan", thing(t, "old.json", c.older), thing(t, "new.json", c.newer), "--immutable", "immutable.yaml", "-o", "json"}
	if c.live != "" {
		args = append(args, "--objects", thing(t, "live.json", c.live))
	}
	out := convgen(t, exit, "", args...)
	var got plan.Outcome
	testkit.Must(t, json.Unmarshal([]byte(out.stdout), &got))
	answer := strings.TrimSpace(string(got.Action) + " " + strings.ReplaceAll(strings.Join(got.Paths, " "), "spec.forProvider.", ""))
	if got.Uncertain {
		answer = "may " + answer
	}
	if answer != c.want || got.Kind != thingKind || got.Name != "db" || got.Paths == nil || out.stderr != "" {
		t.Errorf("got %s%s, want %s", out.stdout, out.stderr, c.want)
	}
}

func TestPlanSeesWhatNoChangedValueShows(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Write(t, "", "package/crds/thing.json", testkit.CRD(t, "Thing", `{managementPolicies: [str], deletionPolicy: str, at: {zone: str},
  for: {zone: str, tier: str=basic, net: str, netRef: {name: str, policy: {resolve: str}}, netSelector: selector net,
  nics: [{id: str, idRef: ref id}], rules: [{id: str, key: str}],
  pools: [{index: str, type: str}], action: {allow: {note: str}, block: {note: str}}, logs: {level: str}}}`))
	testkit.Write(t, "", "immutable.yaml", thingKind+`: [zone, tier, net, "nics[*].id", "rules[*].key", "pools[*].type", action]`)
	const asks, waiting = `1: for: {zone: b}, managementPolicies: ["*", Replace]`, "1: for: {zone: b}, at: {zone: a}"
	const always = ", policy: {resolve: Always}}}"
	for title, c := range map[string]planCase{
		"Replace is added":           {"1: for: {zone: b}", asks, waiting, "replace zone"},
		"and nothing waits for it":   {"1: for: {zone: b}", asks, "1: at: {zone: b}", "update spec.managementPolicies"},
		"Orphan goes":                {asks + ", deletionPolicy: Orphan", asks, waiting, "replace zone"},
		"Orphan comes":               {asks, asks + ", deletionPolicy: Orphan", waiting, "update spec.deletionPolicy"},
		"an exemption goes":          {asks + ", notes: {convgen.dev/replace-on-changes: -zone}", asks, waiting, "replace zone"},
		"a misspelt path goes":       {asks + ", notes: {convgen.dev/replace-on-changes: zon}", asks, waiting, "replace zone"},
		"a pause ends":               {asks + `, notes: {crossplane.io/paused: "true"}`, asks, waiting, "replace zone"},
		"a path the live one adds":   {"1: for: {rules: [{id: a}]}", "1: for: {rules: [{id: b}]}", "1: notes: {convgen.dev/replace-on-changes: rules}", "replace rules[*].id"},
		"a Ref beside another value": {"1: for: {nics: [{id: x}, {idRef: {name: a}}]}", "1: for: {nics: [{id: x}, {idRef: {name: b}}]}", "", "replace nics[*].idRef"},
		"an item more, by Ref":       {"1: for: {nics: [{id: x}]}", "1: for: {nics: [{id: x}, {idRef: {name: b}}]}", "", "replace nics[*].idRef"},
		"an item less, by Ref":       {"1: for: {nics: [{id: x}, {idRef: {name: b}}]}", "1: for: {nics: [{id: x}]}", "", "replace nics[*].idRef"},
		"a value becomes a Ref":      {"1: for: {nics: [{id: x}, {id: z}]}", "1: for: {nics: [{id: x}, {idRef: {name: b}}]}", "", "replace nics[*].idRef"},
		"a Ref becomes its value":    {"1: for: {netRef: {name: a}}", "1: for: {net: x}", "1: for: {net: x}", "none"},
		"a Ref goes":                 {"1: for: {netRef: {name: a}}", "1: for: {}", "", "update netRef"},
		"resolve Always comes":       {"1: for: {net: x, netRef: {name: b}}", "1: for: {net: x, netRef: {name: b" + always, "", "replace netRef"},
		"resolve Always goes":        {"1: for: {netRef: {name: b" + always, "1: for: {netRef: {name: b}}", "", "none"},
		"back to a default":          {"1: for: {tier: premium}", "1: for: {}", "", "replace tier"},
		"a default written down":     {"1: for: {}", "1: for: {tier: basic}", "", "none"},
		"another empty block":        {"1: for: {action: {allow: {}}}", "1: for: {action: {block: {}}}", "", "replace action.allow action.block"},
		"a mutable empty block":      {"1: for: {}", "1: for: {logs: {}}", "", "update logs"},
		"a value in another item":    {"1: for: {rules: [{id: a, key: k}, {id: b}]}", "1: for: {rules: [{id: a}, {id: b, key: k}]}", "", "replace rules[*].key"},
		"keyed items trade values":   {"1: for: {pools: [{index: a, type: s}, {index: b, type: h}]}", "1: for: {pools: [{index: a, type: h}, {index: b, type: s}]}", "", "replace pools[*].type"},
		"keyed items trade places":   {"1: for: {pools: [{index: a, type: s}, {index: b, type: h}]}", "1: for: {pools: [{index: b, type: h}, {index: a, type: s}]}", "", "none"},
	} {
		t.Run(title, c.check)
	}
	out := convgen(t, exitClean, "", "plan", thing(t, "old.json", "1: for: {zone: b}"), thing(t, "new.json", asks), "--immutable", "immutable.yaml")
	testkit.Contains(t, out.stdout, "a replacement that has been waiting")
}

func TestPlanPairsObjectsWhateverTheirManifestsSayOfNamespaces(t *testing.T) {
	thingProject(t, "")
	older, newer, live := thing(t, "old.json", "1: init: {zone: a}"), thing(t, "new.json", "2: for: {zone: a}"), thing(t, "live.json", "2: at: {zone: b}")
	in := func(namespace, file string) string {
		return testkit.Write(t, namespace, file, strings.Replace(testkit.Read(t, file), `"name":`, `"namespace":"`+namespace+`","name":`, 1))
	}
	plan := func(exit int, args ...string) outcome {
		t.Helper()
		return convgen(t, exit, "", append([]string{"plan", "--immutable", "immutable.yaml"}, args...)...)
	}
	testkit.Contains(t, plan(exitFindings, older, in("a", newer), "--objects", live).stdout, "1 to replace, 0 to delete")

	const crd = "package/crds/thing.json"
	testkit.Write(t, "", crd, strings.Replace(testkit.Read(t, crd), `"Cluster"`, `"Namespaced"`, 1))
	plan(exitFindings, older, newer, "--objects", in("a", live))
	unpaired := plan(exitFindings, older, newer, "--objects", in("a", live), "--objects", in("b", live))
	testkit.Contains(t, unpaired.stderr, "live values are unchecked")
	testkit.Contains(t, unpaired.stdout, "may replace "+thingKind+" db: spec.forProvider.zone\n", "; 1 uncertain")
	testkit.Contains(t, plan(exitClean, older, newer).stdout, "zone is enforced from now on; pass --objects")
}

func TestPlanSeesAllThatAMoveEnforces(t *testing.T) {
	t.Chdir(t.TempDir())
	const fields = `{zone: str, size: num, labels: {"*": str}, disks: [{type: str, size: num}]}`
	testkit.Write(t, "", "package/crds/thing.json", testkit.CRD(t, "Thing",
		fmt.Sprintf("{for: %[1]s, init: %[1]s, at: %[1]s}", fields),
		fmt.Sprintf("{for: %[1]s, init: {zone: str, size: num, disks: [{size: num}]}, at: %[1]s}", fields)))
	testkit.Write(t, "", "immutable.yaml", thingKind+`: [zone, size, labels, "disks[*].type"]`)
	const disks, labels = "{disks: [{type: a}]}", "{labels: {a: b}}"
	for title, c := range map[string]planCase{
		"the same list": {"1: init: " + disks, "2: for: " + disks, "1: at: " + disks, "none"},
		"a live item more": {"1: init: " + disks, "2: for: " + disks, "1: at: {disks: [{type: a}, {type: b}]}",
			"replace disks[*]"},
		"a live field more": {"1: init: " + disks, "2: for: " + disks, "1: at: {disks: [{type: a, size: 1}]}",
			"may update disks[*].size"},
		"the same map": {"1: init: " + labels, "2: for: " + labels, "1: at: " + labels, "none"},
		"a live key more": {"1: init: " + labels, "2: for: " + labels, "1: at: {labels: {a: b, c: d}}",
			"replace labels"},
		"a key that the live object lacked before": {"1: for: " + labels, "2: for: " + labels,
			"1: at: {labels: {c: d}}", "replace labels"},
		"immutable, edited": {"2: init: {zone: a}", "2: init: {zone: b}", "", "may replace spec.initProvider.zone"},
		"the text 0": {`2: for: {zone: "1"}, init: {zone: "1"}`, `2: for: {zone: "0"}, init: {zone: "1"}`,
			"", "replace zone"},
		"the text false": {`2: for: {zone: a}, init: {zone: a}`, `2: for: {zone: "false"}, init: {zone: a}`,
			"", "replace zone"},
		"the number 0 loses": {"2: for: {size: 1}, init: {size: 1}", "2: for: {size: 0}, init: {size: 1}", "", "none"},
	} {
		t.Run(title, c.check)
	}
}

func TestPlanTakesAnEditAsDoneOnlyIfTheLiveObjectShowsIt(t *testing.T) {
	t.Chdir(t.TempDir())
	const fields = `{labels: {"*": str}, keySecretRef: {name: str, key: str}}`
	testkit.Write(t, "", "package/crds/thing.json", testkit.CRD(t, "Thing",
		fmt.Sprintf(`{for: %[1]s, init: %[1]s, at: {labels: {"*": str}}, managementPolicies: [str]}`, fields)))
	testkit.Write(t, "", "immutable.yaml", thingKind+": [labels, keySecretRef]")
	const one, two = "{labels: {a: b}}", "{labels: {a: b, c: d}}"
	const secret, other = "{keySecretRef: {name: a, key: k}}", "{keySecretRef: {name: b, key: k}}"
	const asks = "1: for: " + one + `, managementPolicies: ["*", Replace]`
	for title, c := range map[string]planCase{
		"a key less":         {"1: for: " + two, "1: for: " + one, "1: for: " + two + ", at: " + two, "replace labels"},
		"a key that waits":   {"1: for: " + two, "1: for: " + one, "1: for: " + one + ", at: " + two, "replace labels"},
		"a key that is gone": {"1: for: " + two, "1: for: " + one, "1: for: " + one + ", at: " + one, "none"},
		"Replace is added":   {"1: for: " + one, asks, "1: for: " + one + ", at: " + two, "may replace labels"},
		"and nothing waits":  {"1: for: " + one, asks, "1: at: " + one, "update spec.managementPolicies"},
		"another secret":     {"1: for: " + secret, "1: for: " + other, "1: for: " + secret, "replace keySecretRef"},
		"the live secret":    {"1: for: " + secret, "1: for: " + other, "1: for: " + other, "none"},
		"another initial secret": {"1: init: " + secret, "1: init: " + other, "1: init: " + secret,
			"may replace spec.initProvider.keySecretRef"},
	} {
		t.Run(title, c.check)
	}
}

func TestPlanSaysWhereOnlyTerraformCanTell(t *testing.T) {
	t.Chdir(t.TempDir())
	const fields = "{zone: str, name: str, size: num, tier: str, rules: [{id: str}], logs: {level: str}}"
	testkit.Write(t, "", "package/crds/thing.json", testkit.CRD(t, "Thing", "{for: "+fields+", at: "+fields+"}"))
	testkit.Write(t, "", "immutable.yaml",
		thingKind+": {immutable: [zone, name], normalized: [name], conditional: [size, rules.#, logs.#]}")
	const one, two = "{rules: [{id: a}]}", "{rules: [{id: a}, {id: b}]}"
	for title, c := range map[string]planCase{
		"normalized":            {"1: for: {name: a}", "1: for: {name: a.}", "", "may replace name"},
		"beside a sure one":     {"1: for: {name: a, zone: a}", "1: for: {name: a., zone: b}", "", "replace zone name"},
		"normalized, and live":  {"1: for: {name: a}", "1: for: {name: a.}", "1: at: {name: a.}", "none"},
		"conditional":           {"1: for: {size: 2}", "1: for: {size: 1}", "", "may replace size"},
		"conditional, and live": {"1: for: {size: 2}", "1: for: {size: 1}", "1: at: {size: 1}", "update size"},
		"conditional, exempt": {"1: for: {size: 2}", "1: for: {size: 1}, notes: {convgen.dev/replace-on-changes: -size}",
			"", "update size"},
		"an item more":         {"1: for: " + one, "1: for: " + two, "", "may replace rules"},
		"an item that is live": {"1: for: " + one, "1: for: " + two, "1: at: " + two, "update rules[*].id"},
		"an item edited":       {"1: for: " + one, "1: for: {rules: [{id: b}]}", "", "update rules[*].id"},
		"a block less":         {"1: for: {logs: {level: a}}", "1: for: {}", "", "may replace logs"},
		"another field":        {"1: for: {tier: a}", "1: for: {tier: b}", "", "update tier"},
	} {
		t.Run(title, c.check)
	}
	testkit.Write(t, "", "immutable.yaml", thingKind+": {immutable: [zone], undetermined: it has a CustomizeDiff}")
	t.Run("undetermined", planCase{"1: for: {tier: a}", "1: for: {tier: b}", "", "may replace tier"}.check)
	convgen(t, exitClean, "", "generate", "--stamp", "--immutable", "immutable.yaml")
	out := convgen(t, exitFindings, "", "plan", "old.json", "new.json")
	testkit.Contains(t, out.stdout, "may replace ", "it has a CustomizeDiff")
}

func TestPlanWarnsOfAMisspeltField(t *testing.T) {
	thingProject(t, "")
	out := convgen(t, exitClean, "", "plan", thing(t, "old.json", "2: for: {}"), thing(t, "new.json", "2: for: {rules: [{idd: a}]}"))
	testkit.Contains(t, out.stderr, "new.json:1: ", "no field spec.forProvider.rules[*].idd")
}

func TestPlanGetsTheProvidersAnswerFromStampedCRDs(t *testing.T) {
	thingProject(t, "kinds: [{kind: Thing.*, immutable: {add: [tier], exempt: [zone]}}]")
	thing(t, "before/db.json", "1: for: {zone: a, tier: x, disk: [{type: ssd}]}")
	thing(t, "after/deeper/db.json", "2: for: {zone: b, tier: z, disk: {type: hdd}}")
	testkit.Write(t, "", "after/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}")
	own := convgen(t, exitFindings, "", "plan", "before", "after", "--immutable", "immutable.yaml")
	testkit.Contains(t, own.stdout, "replace "+thingKind+" db: spec.forProvider.disk.type, spec.forProvider.tier\n", "does not name Replace", "1 to replace")

	empty := testkit.Write(t, "", "empty.yaml", "")
	testkit.Contains(t, convgen(t, exitClean, "", "plan", "before", "after", "--config", empty).stderr, "nothing says which fields")
	convgen(t, exitClean, "", "generate", "--stamp", "--immutable", "immutable.yaml")
	if operators := convgen(t, exitFindings, "", "plan", "before", "after", "--config", empty); operators != own {
		t.Errorf("got %v, want %v", operators, own)
	}
}

func TestPlanLeavesOutWhatNeedsAHook(t *testing.T) {
	thingProject(t, "kinds: [{kind: Thing.*, from: v1beta1, to: v1beta2, rules: [{hook: split}]}]")
	out := convgen(t, exitFindings, "", "plan", thing(t, "old.json", "1: for: {tier: x}"), thing(t, "new.json", "2: for: {tier: x}"), "-o", "json")
	if testkit.Contains(t, out.stderr, "needs the provider's hook split"); out.stdout != "" {
		t.Errorf("it guesses %s", out.stdout)
	}
	testkit.Contains(t, convgen(t, exitClean, "", "plan", thing(t, "old.json", "2: for: {tier: z}"), "new.json").stdout, "update ")
}

func TestPlanRefusesBadInput(t *testing.T) {
	thingProject(t, "")
	good := thing(t, "good.json", "2: for: {zone: a}")
	thing(t, "twice/a.json", "2: for: {zone: a}")
	thing(t, "twice/b.json", "2: for: {zone: b}")
	for want, args := range map[string][]string{
		"is also defined, differently":  {good, "twice"},
		`no version "v1beta9"`:          {good, thing(t, "version.json", "9: for: {}")},
		`no field "zon"`:                {good, thing(t, "path.json", "2: notes: {convgen.dev/replace-on-changes: -zon}")},
		"has no field zon":              {good, good, "--immutable", testkit.Write(t, "", "typo.yaml", thingKind+": [zon]")},
		"spec.forProvider is no object": {good, thing(t, "list.json", "2: for: [1]")},
		"missing.yaml":                  {good, "missing.yaml"},
		"stdin can be read only once":   {"-", "-"},
	} {
		testkit.Contains(t, convgen(t, exitFailure, "", append([]string{"plan"}, args...)...).stderr, want)
	}
}
