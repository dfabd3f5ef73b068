package replace_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/replace"
)

func TestWhichChangesReplace(t *testing.T) {
	const replaced = "NotNeeded"
	for name, c := range map[string]struct{ first, annotation, change, want string }{
		"a changed value":           {change: "zone: b", want: replaced},
		"a part of the address":     {change: "region: us", want: replaced},
		"an item more":              {change: "groups: [g, h, i]", want: replaced},
		"an item less":              {change: "groups: [g]", want: replaced},
		"a map's value":             {change: "labels: {k: w}", want: replaced},
		"a leaf in a list":          {change: "disks: [{name: d1, type: nvme}, {name: d2, type: hdd}, {name: d3}]", want: replaced},
		"a secret beside a change":  {change: "zone: b, keySecretRef: {name: other}", want: replaced},
		"a path that was added":     {annotation: "size", change: "size: 2", want: replaced},
		"a mutable field":           {change: "size: 2"},
		"an exempt path":            {annotation: "size, -spec.forProvider.zone", change: "zone: b"},
		"exempt by its reference":   {annotation: "-zoneRef", change: "zone: b"},
		"an exempt block":           {annotation: "-disks", change: "disks: [{type: nvme}]"},
		"another order":             {change: "groups: [h, g], disks: [{name: d3}, {name: d2, type: hdd}, {name: d1, type: ssd}]"},
		"another spelling":          {change: "zone: A, size: 2"},
		"the same by its full path": {change: "zone: zones/a, size: 2"},
		"a newly set field":         {change: "image: debian"},
		"an unset field":            {change: "zone: null"},
		"an unset leaf in a list":   {change: "disks: [{name: d1, type: ssd}, {name: d2}, {name: d3}]"},
		"a newly set leaf": {
			change: "disks: [{name: d1, type: ssd}, {name: d2, type: hdd}, {name: d3, type: nvme}]", want: "Refused: no earlier value",
		},
		"a leaf set, and an item without it": {
			change: "disks: [{name: d1, type: ssd}, {name: d2, type: hdd}, {name: d3, type: nvme}, {name: d4}]", want: "Refused: no earlier value",
		},
		"one leaf unset, another set": {
			change: "disks: [{name: d1, type: ssd}, {name: d2}, {name: d3, type: nvme}]", want: "Refused: no earlier value",
		},
		"a leaf unset, and an item less": {change: "disks: [{name: d1, type: ssd}, {name: d2}]"},
		"an item more, with the leaf": {
			change: "disks: [{name: d1, type: ssd}, {name: d2, type: hdd}, {name: d3}, {name: d4, type: nvme}]", want: replaced,
		},
		"an unset address":                  {change: "region: null", want: "Refused: no second one is created"},
		"an exempt address":                 {annotation: "-region", change: "region: us", want: "Refused: no second one is created"},
		"no policy, an address never shown": {first: `spec: {managementPolicies: ["*"]}`, change: "project: q", want: "Refused: not found"},
		"another finalizer": {
			first: "metadata: {finalizers: [finalizer.managedresource.crossplane.io, example.org/backup]}", change: "zone: b", want: "Refused: example.org/backup",
		},
		"exempt by a reference of another name": {annotation: "-pictureRef", change: "zone: b", want: "Refused: write the field that it populates"},
		"a selector of another name":            {change: "zone: b, pictureSelector: {policy: {resolve: Always}}", want: "Refused: selector"},
		"only a secret":                         {change: "keySecretRef: {name: other}", want: "Refused: keySecretRef: this takes a new resource, but status.atProvider"},
		"an address never shown":                {change: "project: q", want: "Refused: project: the resource is not found"},
		"a selector's doing":                    {change: "zone: b, zoneSelector: {policy: {resolve: Always}}", want: "Refused: selector"},
		"no policy":                             {first: `spec: {managementPolicies: ["*"]}`, change: "zone: b", want: "NotAllowed: spec.forProvider.zone"},
		"no policy, a new address":              {first: `spec: {managementPolicies: ["*"]}`, change: "region: us", want: "NotAllowed: no second one is created"},
		"no Delete":                             {first: "spec: {managementPolicies: [Observe, Create, Update, Replace]}", change: "zone: b"},
		"no Create":                             {first: "spec: {managementPolicies: [Observe, Delete, Replace]}", change: "zone: b"},
		"no Update":                             {first: "spec: {managementPolicies: [Observe, Create, Delete, Replace]}", change: "zone: b", want: replaced},
		"orphaned": {
			first: "spec: {deletionPolicy: Orphan, managementPolicies: [Observe, Create, Delete, Replace]}", change: "zone: b", want: "Refused: Orphan",
		},
		"paused":              {first: `metadata: {annotations: {crossplane.io/paused: "true"}}`, change: "zone: b"},
		"in use":              {first: `metadata: {labels: {crossplane.io/in-use: "true"}}`, change: "zone: b", want: "Refused: Usage"},
		"a misspelt path":     {annotation: "-zones", change: "zone: b", want: `Refused: no field "zones"`},
		"one item of a list":  {annotation: "disks[0].name", change: "zone: b", want: "Refused: write [*]"},
		"text that's no path": {annotation: "a..b", change: "size: 2", want: "Refused: is not a path"},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.annotate(replace.ChangesAnnotation, c.annotation)
			if c.first != "" {
				w.edit(c.first)
			}
			w.settle()
			w.set(c.change)
			w.settle()
			if c.want == replaced {
				w.expect(2, 1, replaced)
			} else {
				w.expect(1, 0, c.want)
			}
			w.expectServers(1)
		})
	}
}

func TestARecordFromElsewhereNeverReplaces(t *testing.T) {
	for name, edit := range map[string][2]string{
		"another object":   {"uid-1", "uid-2"},
		"another resource": {"srv-1", "srv-9"},
		"another account":  {`"format":1`, `"format":1,"providerConfig":"staging"`},
		"another version":  {"/v1", "/v1beta1"},
		"a later format":   {`"format":1`, `"format":2`},
		"an unknown phase": {`"format":1`, `"format":1,"phase":"Later"`},
		"no JSON":          {"{", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.annotate(replace.StateAnnotation, strings.Replace(w.state(), edit[0], edit[1], 1))
			w.set("zone: b")
			w.settle()
			w.expect(1, 0, "Refused: no earlier value")
			for _, zone := range []string{"a", "b"} { // as the message advises
				w.set("zone: " + zone)
				w.settle()
			}
			w.expect(2, 1, "NotNeeded")
		})
	}
}

// Every later release must read this text.
func TestFormatOneIsRead(t *testing.T) {
	w := start(t)
	w.annotate(replace.StateAnnotation, `{"format":1,"uid":"uid-1","externalName":"srv-1","apiVersion":"demo.convgen.dev/v1",`+
		`"fields":{"zone":{"digests":["2641aa979f42bfc2"]},"disks.type":{"digests":["0ec1be6318be3c90","8f94cd14ce85dff4"],"unset":[2]}},`+
		`"phase":"Deleting","since":"2026-01-01T00:00:00Z","paths":["spec.forProvider.zone"]}`)
	w.set("zone: b")
	w.settle()
	w.expect(2, 1, "NotNeeded")
	w.set("zone: a")
	w.settle()
	testkit.Contains(t, w.state(), `"zone":{"digests":["2641aa979f42bfc2"]}`, `"disks.type":{"digests":["0ec1be6318be3c90","8f94cd14ce85dff4"],"unset":[2]}`)
}

func TestAReplayedPhaseDeletesNothing(t *testing.T) {
	w := start(t)
	w.options.RetryDelete = time.Nanosecond
	w.set("zone: b")
	w.pass()
	committed := strings.Replace(w.state(), "srv-1", "srv-2", 1)
	w.settle()
	w.set("size: 2")
	for range 3 {
		w.annotate(replace.StateAnnotation, committed)
		w.pass()
	}
	w.expect(2, 1, "NotNeeded")
}

func TestAStaleReadDeletesNothing(t *testing.T) {
	w := start(t)
	w.set("zone: b")
	w.cached = w.object()
	w.set("zone: a")
	w.settle()
	w.expect(1, 0, "")
}

func TestEveryStaleReadIsHarmless(t *testing.T) {
	w := start(t)
	w.options.RetryDelete = time.Nanosecond
	w.set("zone: b")
	var history []*Server
	for range 6 {
		history = append(history, w.object())
		w.pass()
		for _, w.cached = range history {
			w.pass()
		}
	}
	w.expect(2, 1, "NotNeeded")
}

func TestDeleteIsRepeatedOnlyAfterAWhile(t *testing.T) {
	w := start(t)
	w.deleteError = errors.New("deletion protection is on")
	w.set("zone: b")
	w.settle()
	w.expect(1, 1, "DeleteFailed: deletion protection is on")
	w.deleteError, w.options.RetryDelete = nil, time.Nanosecond
	w.settle()
	w.expect(2, 2, "NotNeeded")
}

func TestSecondThoughtsStopFurtherDeletes(t *testing.T) {
	for name, c := range map[string]struct{ edit, want string }{
		"the change is undone": {"spec: {forProvider: {zone: a}}", "NotNeeded"},
		"the policy goes":      {`spec: {managementPolicies: ["*"]}`, "NotAllowed"},
		"it is orphaned":       {"spec: {deletionPolicy: Orphan}", "Refused: Orphan"},
		"it is paused":         {`metadata: {annotations: {crossplane.io/paused: "true"}}`, "Deleting"},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.slow = true
			w.set("zone: b")
			w.settle()
			w.expect(1, 1, "Deleting: spec.forProvider.zone")
			w.edit(c.edit)
			w.options.RetryDelete = time.Nanosecond
			w.settle()
			w.expect(1, 1, c.want)

			// The one Delete takes effect after all.
			clear(w.servers)
			w.annotate(meta.AnnotationKeyReconciliationPaused, "false")
			w.settle()
			w.expect(2, 1, "NotNeeded")
		})
	}
}

func TestAResourceThatIsMissedForAMomentIsNotGone(t *testing.T) {
	w := start(t)
	w.slow, w.options.Settle = true, time.Hour
	w.set("zone: b")
	for _, w.blind = range []bool{false, true, false} {
		w.settle()
		w.expect(1, 1, "Deleting")
	}
	clear(w.servers)
	w.options.Settle = time.Nanosecond
	w.settle()
	w.expect(2, 1, "NotNeeded")
}

func TestDeletingTheObjectAtAnyStepLeavesNothing(t *testing.T) {
	for _, change := range []string{"zone: b", "region: us"} {
		for passes := range 6 {
			w := start(t)
			w.set(change)
			for range passes {
				w.pass()
			}
			w.must(w.kube.Delete(t.Context(), w.object()))
			w.settle()
			w.expectServers(0)
			w.expectCalls(w.creates, w.creates)
		}
	}
}

func TestWhatObserveLateInitializesIsNoBaselineUntilItIsStored(t *testing.T) {
	w := start(t)
	w.edit("spec: {managementPolicies: [Observe, Create, Update, Delete, Replace]}")
	server := w.servers["p/eu/srv-1"]
	server.Image = "default"
	w.servers["p/eu/srv-1"] = server
	w.observed = func(s *Server) { s.Spec.ForProvider.Image = cmp.Or(s.Spec.ForProvider.Image, server.Image) }
	w.settle()
	w.set("image: debian")
	w.settle()
	w.expect(1, 0, "Refused: no earlier value")
}

func TestAResourceMayReportLessWhileItGoes(t *testing.T) {
	w := start(t)
	w.slow = true
	w.set("zone: b")
	w.pass()
	w.observed, w.options.RetryDelete = func(s *Server) { s.Status.AtProvider.Zone = "" }, time.Nanosecond
	w.settle()
	w.expect(1, 1, "Deleting")
	clear(w.servers)
	w.observed = nil
	w.settle()
	w.expect(2, 1, "NotNeeded")
}

func TestADeleteThatOnlyAbandonsIsGivenUp(t *testing.T) {
	for name, c := range map[string]struct {
		then    func(*world)
		creates int
	}{
		"the change is undone":      {func(w *world) { w.set("zone: a") }, 1},
		"the user deletes the rest": {func(w *world) { clear(w.servers) }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.slow, w.options.RetryDelete = true, time.Nanosecond
			w.set("zone: b")
			w.settle()
			w.expect(1, 5, "NotDeleted: spec.forProvider.zone: gave up")
			c.then(w)
			w.settle()
			w.expect(c.creates, 5, "NotNeeded")

			// The next replacement counts from nothing.
			w.slow = false
			w.set("zone: c")
			w.settle()
			w.expect(c.creates+1, 6, "NotNeeded")
		})
	}
}

func TestADeleteThatFailsIsNeverGivenUp(t *testing.T) {
	w := start(t)
	w.deleteError, w.options.RetryDelete = errors.New("a backup is running"), time.Nanosecond
	w.set("zone: b")
	w.settle()
	w.expect(1, 8, "DeleteFailed: a backup is running")
	w.deleteError = nil
	w.settle()
	w.expect(2, 9, "NotNeeded")
}
