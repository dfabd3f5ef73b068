package migration_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

const (
	drainText = "How long the controller waits for the pods of a node to leave."
	zoneText  = "Comma-separated zones where replicas may run."
)

var suggestionCases = []struct {
	name, old, next string
	// texts describes the fields with these names.
	texts map[string]string
	want  []string
}{
	{
		name: "a longer name", old: "for: {kmsKey: str}", next: "for: {kmsKeyId: str}",
		want: []string{"move: {from: kmsKey, to: kmsKeyId}"},
	},
	{
		name: "a corrected spelling", old: "thresold: int", next: "threshold: int",
		texts: map[string]string{"thresold": "Failures before an alarm goes off.", "threshold": "Failures before an alarm goes off."},
		want:  []string{"move: {from: spec.thresold, to: spec.threshold}"},
	},
	{
		name: "into a new block", old: "rolloutAfter: time", next: "rollout: {after: time, paused: bool}",
		want: []string{"move: {from: spec.rolloutAfter, to: spec.rollout.after}"},
	},
	{
		name: "from one block to another",
		old:  "{policy: {expireAfter: str, a: int}, node: {b: int}}", next: "{policy: {a: int}, node: {b: int, expireAfter: str}}",
		texts: map[string]string{"expireAfter": drainText},
		want:  []string{"move: {from: spec.policy.expireAfter, to: spec.node.expireAfter}"},
	},
	{
		name: "a whole block, by its fields",
		old:  "probe: {path: str, port: int, host: str, scheme: str}", next: "health: {path: str, port: int, host: str, scheme: str}",
		want: []string{"move: {from: spec.probe, to: spec.health}"},
	},
	{
		name: "a block goes to the one with its fields, not to the one around that",
		old:  "repairTemplate: {kind: str, name: str}", next: "repair: {limit: int, templateRef: {kind: str, name: str}}",
		want: []string{"move: {from: spec.repairTemplate, to: spec.repair.templateRef}"},
	},
	{
		name: "what enters a moved block waits for its rule",
		old:  "{backupPolicy: {keep: int, hour: int}, backupVaultName: str}", next: "backup: {keep: int, hour: int, vaultName: str}",
		want: []string{"move: {from: spec.backupPolicy, to: spec.backup}"},
	},
	{
		name: "another name with the same description and values", old: "victim: a|b|c", next: "order: a|b|c",
		texts: map[string]string{"victim": drainText, "order": drainText},
		want:  []string{"move: {from: spec.victim, to: spec.order}"},
	},
	{
		name: "a description names the successor", old: "for: {name: str, dbName: str}", next: "for: {dbName: str}",
		texts: map[string]string{"name": "Deprecated: use `db_name` instead.", "dbName": "The first schema."},
		want:  []string{"move: {from: name, to: dbName}"},
	},
	{
		name: "references get the rule of their value",
		old:  "{for: &a {subnet: str, subnetRef: ref subnet, subnetSelector: selector subnet}, init: *a}",
		next: "{for: &a {subnetId: str, subnetIdRef: ref subnetId, subnetIdSelector: selector subnetId}, init: *a}",
		want: []string{"move: {from: subnet, to: subnetId}"},
	},
	{
		name: "out of a list that becomes one block", old: "for: {disk: [{size: int, kmsKey: str}]}",
		next: "for: {disk: {size: int}, diskKmsKey: str}", want: []string{"move: {from: 'disk[0].kmsKey', to: diskKmsKey}"},
	},
	{
		name: "a duration", old: "drainTimeout: str", next: "deletion: {drainTimeoutSeconds: int32}",
		want: []string{"duration: {from: spec.drainTimeout, to: spec.deletion.drainTimeoutSeconds, unit: s}"},
	},
	{
		name: "a number becomes a duration", old: "for: {syncPeriodMinutes: int}", next: "for: {syncPeriod: str}",
		want: []string{"duration: {from: syncPeriodMinutes, to: syncPeriod, unit: m}"},
	},
	{
		name: "a map becomes pairs", old: "args: {'*': str}", next: "args: [{name: str, value: str}]",
		want: []string{"pairs: {path: spec.args, key: name, value: value}"},
	},
	{
		name: "blocks become a map", old: "users: [{name: str, uid: int}]", next: "users: {'*': {uid: int}}",
		want: []string{"pairs: {path: spec.users, key: name}"},
	},
	{
		name: "a string with commas", old: "zones: str", next: "zoneList: [str]",
		texts: map[string]string{"zones": zoneText, "zoneList": "Zones where replicas may run."},
		want:  []string{`split: {from: spec.zones, to: spec.zoneList, separator: ","}`},
	},
	{name: "nothing is new", old: "for: {a: str, legacy: bool}", next: "for: {a: str}", want: []string{"drop: legacy"}},
	{name: "a name that YAML reads as a boolean", old: "for: {'on': str}", next: "for: {}", want: []string{"drop: 'on'"}},
	{
		name: "what is new has another type and meaning", old: "legacy: bool", next: "zones: str",
		texts: map[string]string{"legacy": drainText, "zones": zoneText}, want: []string{"drop: spec.legacy"},
	},

	{name: "all of spec", old: "a: str", next: "at: {a: str}"},
	{name: "an opposite", old: "public: bool", next: "private: bool"},
	{name: "an opposite further in", old: "{public: bool, access: {a: str}}", next: "access: {a: str, closed: bool}"},
	{name: "a negation", old: "tlsVerify: bool", next: "skipTlsVerify: bool"},
	{name: "another unit", old: "retryDelay: int", next: "retryDelayMinutes: int"},
	{name: "an ID is no ARN", old: "for: {backupVaultKeyId: str}", next: "for: {backupVaultKeyArn: str}"},
	{
		name: "a value is not the name of its secret", old: "{data: str, dataSecretName: str}", next: "dataSecretName: str",
		texts: map[string]string{"data": "Deprecated: use dataSecretName.", "dataSecretName": "Where the data is."},
	},
	{name: "nor of its ConfigMap", old: "trustedCaBundle: str", next: "trustedCaBundleConfigMap: str"},
	{name: "nor its hash", old: "adminUserPassword: str", next: "adminUserPasswordHash: str"},
	{
		name: "a successor whose default always wins", old: "{zone: str, location: str=a}", next: "location: str=a",
		texts: map[string]string{"zone": "Deprecated: use location. " + zoneText, "location": zoneText},
	},
	{name: "two equal successors", old: "port: int", next: "{httpPort: int, grpcPort: int}"},
	{name: "two equal sources", old: "{httpPort: int, grpcPort: int}", next: "port: int"},
	{name: "a common name in another block", old: "name: str", next: "owner: {name: str}"},
	{name: "a neighbour that was there before", old: "{key: str, backupKey: str}", next: "backupKey: str"},
	{name: "into a list", old: "volumeSize: int", next: "disks: [{volumeSize: int}]"},
	{name: "an enum with other values", old: "tier: a|b", next: "tierName: c|d"},
	{name: "a type that no rule reaches", old: "schedule: str", next: "schedule: {minute: str, hour: str}"},
	{name: "a block that dissolves", old: "tls: {caBundle: str, serverName: str}", next: "{caBundle: str, serverName: str}"},
	{name: "items with more than a pair", old: "tags: {'*': str}", next: "tags: [{key: str, value: str, scope: str}]"},
	{
		name: "a copied description", old: "ref: {apiVersion: str}", next: "ref: {group: str}",
		texts: map[string]string{"apiVersion": "API version of the referent", "group": "API version of the referent"},
	},
	{
		name: "a successor that is elsewhere", old: "{a: str, bundle: str}", next: "a: str",
		texts: map[string]string{"bundle": "Deprecated: please use a resolver."},
	},
	{
		name: "the name's words turn up far away", old: "{a: {b: {timeoutForJoin: str}}, c: {}}",
		next: "{a: {b: {}}, c: {timeouts: {joinHealthCheck: int}}}",
	},
	{
		name: "another type in atProvider",
		old:  "{for: {kmsKey: str}, at: {kmsKey: str}}", next: "{for: {kmsKeyId: str}, at: {kmsKeyId: {a: str}}}",
	},
}

func TestSuggestions(t *testing.T) {
	for _, c := range suggestionCases {
		t.Run(c.name, func(t *testing.T) {
			crd := testkit.CRD(t, "Thing", c.old, c.next)
			for name, text := range c.texts {
				crd = strings.ReplaceAll(crd, `"`+name+`":{`, `"`+name+`":{"description":`+testkit.JSON(t, text)+",")
			}
			changes := load(t, crd, "").Changes()
			if !slices.ContainsFunc(changes, isLoss) {
				t.Fatal("no field is lost")
			}
			if diff := cmp.Diff(c.want, suggested(changes)); diff != "" {
				t.Fatal(diff)
			}
			pasteSuggestions(t, crd)
		})
	}
}

func TestASuggestedMoveLeavesNoRequiredFieldOut(t *testing.T) {
	crd := testkit.CRD(t, "Thing", "className: str", "classRef: {name: str, kind: str}")
	if got := suggested(load(t, crd, "").Changes()); len(got) != 1 {
		t.Errorf("with nothing required: %q", got)
	}
	crd = strings.Replace(crd, `"classRef":{`, `"classRef":{"required":["kind","name"],`, 1)
	if got := suggested(load(t, crd, "").Changes()); got != nil {
		t.Errorf("with kind required: %q", got)
	}
}

func isLoss(c migration.Change) bool { return strings.Contains(c.Warning, "cannot hold this field") }

func suggested(changes []migration.Change) []string {
	offers := xslices.Filter(changes, func(c migration.Change) bool { return c.Rule != "" })
	return xslices.Unique(xslices.Map(offers, func(c migration.Change) string { return c.Rule[len("- "):] }))
}

func renamedFields(t testing.TB, count int) migration.Sources {
	var old, next []string
	for i := range count {
		old, next = append(old, fmt.Sprintf("zone%d: str", i)), append(next, fmt.Sprintf("zone%dName: str", i))
	}
	crd := testkit.CRD(t, "Thing", "for: {"+strings.Join(old, ", ")+"}", "for: {"+strings.Join(next, ", ")+"}")
	return migration.Sources{CRDs: []string{testkit.Write(t, t.TempDir(), "crd.json", crd)}}
}

func TestSuggestionsInALargeBlock(t *testing.T) {
	project, err := migration.Load(renamedFields(t, 500))
	testkit.Must(t, err)
	right := 0
	for _, c := range project.Changes() {
		number := strings.TrimPrefix(c.Path, "spec.forProvider.zone")
		if c.Rule == fmt.Sprintf("- move: {from: zone%s, to: zone%[1]sName}", number) {
			right++
		}
	}
	if right != 500 {
		t.Errorf("%d of 500 suggestions are right", right)
	}
}

// The time for a field should be about the same in each row.
func BenchmarkSuggestions(b *testing.B) {
	for _, count := range []int{20, 200, 2000} {
		b.Run(fmt.Sprint(count, " fields"), func(b *testing.B) {
			sources := renamedFields(b, count)
			for b.Loop() {
				_, err := migration.Load(sources)
				testkit.Must(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/field")
		})
	}
}
