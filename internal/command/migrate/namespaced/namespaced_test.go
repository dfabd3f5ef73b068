package namespaced

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/testkit"
)

const (
	imported  = "metadata: {annotations: {convgen.dev/imported-id: /zones/z1/id-a}}"
	unnamed   = "metadata: {annotations: null}"
	renamed   = "metadata: {annotations: {crossplane.io/external-name: other}}"
	observing = "spec: {managementPolicies: [Observe]}"
	isSynced  = "status: {conditions: [{type: Synced, status: 'True'}]}"
	labelled  = "metadata: {labels: {app: x}}"
	selecting = "spec: {forProvider: {netIdSelector: {matchLabels: {app: x}}}}"
	owned     = "metadata: {ownerReferences: [{kind: XDB, controller: true}]}"
	paused    = "metadata: {annotations: {crossplane.io/paused: 'true'}}"
)

func refersTo(name string) string { return "spec: {forProvider: {netIdRef: {name: " + name + "}}}" }

func TestBothPhases(t *testing.T) {
	const manifest = `
metadata:
  labels: {app: x}
  uid: u1
  resourceVersion: "7"
  finalizers: [finalizer.managedresource.crossplane.io]
  annotations: {crossplane.io/external-name: null, note: kept, crossplane.io/external-create-succeeded: "2024-01-01T00:00:00Z", kubectl.kubernetes.io/last-applied-configuration: "{}"}
spec:
  deletionPolicy: Orphan
  providerConfigRef: {name: prod}
  writeConnectionSecretToRef: {name: conn, namespace: team}
  forProvider: {namespace: metrics, disk: [{size: 10}], keySecretRef: [{name: k, namespace: team, key: v}]}
  initProvider: {zone: a}
status: {atProvider: {zone: a}}`
	files := nodes{object(t, "DB a", manifest), object(t, "ConfigMap c")}
	options := Options{Catalog: demoCatalog(t), Namespace: "team", Live: nodes{object(t, "DB a", "{apiVersion: "+oldGroup+"/v1beta2, status: {atProvider: {zone: a}}}")}}
	outcomes := run(t, AddNew, files, options)
	same(t, outcomes[0].Old, object(t, "DB a", manifest, observing, "spec: {writeConnectionSecretToRef: null}"))
	same(t, outcomes[0].New, object(t, "DB team/a", labelled, `
metadata: {annotations: {note: kept}}
spec:
  managementPolicies: [Observe, Create, Update, LateInitialize]
  providerConfigRef: {kind: ClusterProviderConfig, name: prod}
  writeConnectionSecretToRef: {name: conn}
  forProvider: {namespace: metrics, zone: a, disk: {size: 10}, keySecretRef: [{name: k, key: v}]}`))
	testkit.Contains(t, inWords(outcomes[0].Warnings),
		"remove metadata.ownerReferences from the Secret team/conn", `ClusterProviderConfig "prod"`)

	files = applied(files, outcomes)
	for _, live := range []nodes{options.Live, nil} {
		options.Live = live
		if again := run(t, AddNew, files, options); fmt.Sprint(again) != fmt.Sprint(make([]Outcome, 3)) {
			t.Errorf("a second run gave %v", again)
		}
	}
	options.Live = nodes{object(t, "DB a", observing), object(t, "DB team/a", isSynced)}
	options.Live[0].Get("spec").Set("providerConfigRef", files[0].Get("spec").Get("providerConfigRef"))
	options.Live[1].Get("spec").Set("providerConfigRef", files[1].Get("spec").Get("providerConfigRef"))
	testkit.Contains(t, inWords(run(t, RemoveOld, files, options)[0].Warnings),
		"lacks the Secret team/k", "lacks the Secret team/conn")
	if left := applied(files, run(t, RemoveOld, files, options)); len(left) != 2 || left[0] != files[1] {
		t.Errorf("left are %v", left)
	}
}

func TestNewObjects(t *testing.T) {
	o := func(name string, patches ...string) nodes { return nodes{object(t, name, patches...)} }
	const peers = "spec: {forProvider: {peersSelector: {matchLabels: {app: x}}}}"
	pinned := func(a, b string) string {
		return "spec: {forProvider: {peersRefs: [{name: " + a + "}, {name: " + b + "}]}}"
	}
	nets := append(o("Net n1", labelled), o("Net n2", labelled)...)
	catalog := demoCatalog(t)
	for name, c := range map[string]struct {
		files, live nodes
		next        []string
		warning     string
		oldStays    bool
	}{
		"only the live object has a region":   {files: o("DB a"), live: o("DB a", "spec: {forProvider: {region: eu, zone: z}}"), next: []string{"spec: {forProvider: {region: eu}}"}, warning: "identifies"},
		"an import's fields":                  {files: o("DB a"), live: o("DB a", imported, "spec: {forProvider: {zone: z1}}"), next: []string{imported, "spec: {forProvider: {zone: z1}}"}},
		"the live object is missing":          {files: o("DB a"), live: o("DB b"), warning: "--objects lacks this"},
		"a Secret written elsewhere":          {files: o("DB a", "spec: {writeConnectionSecretToRef: {name: s, namespace: ops}}"), next: []string{"spec: {writeConnectionSecretToRef: {name: s}}"}, warning: "in team instead of ops"},
		"a single choice is pinned":           {files: append(o("DB a", selecting), nets...), live: o("DB a", refersTo("n2")), next: []string{selecting, refersTo("n2")}},
		"a Ref gives the same again":          {files: append(o("DB a", refersTo("n1")), nets...), live: append(o("DB a", "spec: {forProvider: {netId: x}}"), o("Net n1", "status: {atProvider: {arn: x}}")...), next: []string{refersTo("n1")}},
		"the default policies stay unspoken":  {files: o("DB a")},
		"observe-only stays so":               {files: o("DB a", observing), next: []string{observing}, oldStays: true},
		"the old policy field":                {files: o("DB a", "spec: {managementPolicy: ObserveOnly}"), next: []string{observing}},
		"Delete beats Orphan":                 {files: o("DB a", "spec: {deletionPolicy: Orphan, managementPolicies: [Observe, Delete]}"), next: []string{"spec: {managementPolicies: [Observe, Delete]}"}, warning: "Orphan has no effect"},
		"only the live object is orphaned":    {files: o("DB a"), live: o("DB a", "spec: {deletionPolicy: Orphan}"), next: []string{"spec: {managementPolicies: [Observe, Create, Update, LateInitialize]}"}, warning: "follows the live object"},
		"only the live object has an account": {files: o("DB a"), live: o("DB a", "spec: {providerConfigRef: {name: prod}}"), next: []string{"spec: {providerConfigRef: {name: prod, kind: ClusterProviderConfig}}"}},
		"live defaults add nothing":           {files: o("DB a"), live: o("DB a", "spec: {providerConfigRef: {name: default}, deletionPolicy: Delete, managementPolicies: ['*']}")},
		"a moved value is unchecked":          {files: o("DB a", "spec: {initProvider: {zone: a, region: eu}}"), next: []string{"spec: {forProvider: {zone: a}, initProvider: {region: eu}}"}, warning: "unchecked"},
		"a target that moves along":           {files: append(o("DB a", selecting), o("Net n1", labelled)...), next: []string{selecting}},
		"a target that has moved":             {files: o("DB a", refersTo("n1")), live: o("Net team/n1"), next: []string{refersTo("n1")}},
		"a Ref silences its selector":         {files: append(o("DB a", selecting, refersTo("n1")), nets...), next: []string{selecting, refersTo("n1")}},
		"a list's choice is pinned":           {files: append(o("DB a", peers), nets...), next: []string{peers, pinned("n1", "n2")}},
		"in the live object's order":          {files: append(o("DB a", peers), nets...), live: o("DB a", pinned("n2", "n1")), next: []string{peers, pinned("n2", "n1")}},
		"the same name in another region":     {files: o("DB a", "spec: {forProvider: {region: eu}}"), live: o("DB other/a", "spec: {forProvider: {region: us}}"), next: []string{"spec: {forProvider: {region: eu}}"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := run(t, AddNew, c.files, Options{Catalog: catalog, Namespace: "team", Live: c.live})[0]
			same(t, got.New, object(t, "DB team/a", c.next...))
			testkit.Contains(t, inWords(got.Warnings), c.warning)
			if (got.Old == nil) != c.oldStays || got.Old != nil && got.Old.Get("spec").Get("managementPolicies").String() != `["Observe"]` {
				t.Errorf("the old object became %s, with %v", got.Old, got.Findings)
			}
		})
	}
}

func TestANewObjectWrittenByHandIsKept(t *testing.T) {
	for _, old := range []string{"{}", "spec: {managementPolicy: ObserveOnly}"} {
		got := run(t, AddNew, nodes{object(t, "DB a", old), object(t, "DB team/a")}, Options{Catalog: demoCatalog(t), Namespace: "team"})[0]
		same(t, got.Old, object(t, "DB a", observing))
		same(t, got.New, nil)
	}
}

func TestAPolicyOutsideTheEnumIsNotWritten(t *testing.T) {
	got := run(t, AddNew, nodes{object(t, "Odd a")}, Options{Catalog: demoCatalog(t), Namespace: "team"})[0]
	testkit.Contains(t, inWords(got.Findings), "has no value ObserveOnly")
}

func TestObjectsOfAnyShapeAreSurvived(t *testing.T) {
	catalog := demoCatalog(t)
	for _, place := range []string{
		"metadata: X", "metadata: {annotations: X}", "metadata: {labels: X}", "metadata: {name: X}", "spec: X", "status: X", "apiVersion: X",
		"spec: {forProvider: X}", "spec: {initProvider: X}", "spec: {managementPolicies: X}", "spec: {providerConfigRef: X}",
		"spec: {writeConnectionSecretToRef: X}", "spec: {forProvider: {peersRefs: X}}", "spec: {forProvider: {peersSelector: {matchLabels: X}}}",
	} {
		for _, value := range []string{"null", "1", "text", "[null]", "[{}]", "{a: [1]}"} {
			patch := strings.Replace(place, "X", value, 1)
			odd, sound := nodes{object(t, "DB a", observing, patch), object(t, "DB team/a", isSynced, patch)}, nodes{object(t, "DB a", observing), object(t, "DB team/a", isSynced)}
			for _, c := range [][2]nodes{{odd[:1], nil}, {sound[:1], odd[:1]}, {odd, sound}, {sound, odd}} {
				options := Options{Catalog: catalog, Namespace: "team", Live: c[1]}
				run(t, RemoveOld, c[0], options)
				if next := run(t, AddNew, c[0], options)[0].New; next != nil {
					checkAgainstCRD(t, catalog, patch, next)
				}
			}
		}
	}
}

func TestLossCanBeAllowed(t *testing.T) {
	files := nodes{object(t, "DB a", "spec: {forProvider: {gone: x}, publishConnectionDetailsTo: {name: p}}")}
	got := run(t, AddNew, files, Options{Catalog: demoCatalog(t), Namespace: "team", AllowLoss: true})[0]
	same(t, got.New, object(t, "DB team/a"))
	testkit.Contains(t, inWords(got.Warnings), "spec.forProvider.gone", "spec.publishConnectionDetailsTo")
}

func TestNamespaceIsChecked(t *testing.T) {
	for _, namespace := range []string{"", "Team", "a.b"} {
		if _, err := AddNew(nil, Options{Namespace: namespace}); err == nil {
			t.Errorf("%q was accepted", namespace)
		}
	}
}

func inWords(findings finding.List) (text string) {
	for _, f := range findings {
		text += f.Path + " " + f.Message() + "\n"
	}
	return text
}

// refusal is a case whose first object must have a finding with this text.
type refusal struct {
	want        string
	files, live nodes
}

func checkRefusals(t *testing.T, phase func(nodes, Options) ([]Outcome, error), cases []refusal) {
	catalog := demoCatalog(t)
	for _, c := range cases {
		t.Run(c.want, func(t *testing.T) {
			testkit.Contains(t, inWords(run(t, phase, c.files,
				Options{Catalog: catalog, Namespace: "team", Live: c.live})[0].Findings), c.want)
		})
	}
}

func TestFirstPhaseRefuses(t *testing.T) {
	db := func(patches ...string) nodes { return nodes{object(t, "DB a", patches...)} }
	o := func(name string, patches ...string) nodes { return nodes{object(t, name, patches...)} }
	checkRefusals(t, AddNew, []refusal{
		{"no namespaced kind", o("Lone a"), nil},
		{`has no version "v9"`, db("apiVersion: " + oldGroup + "/v9"), nil},
		{"cannot be read as v1beta1", db(), db("apiVersion: " + oldGroup + "/v9")},
		{"in place of generateName", db("metadata: {name: null, generateName: a-}"), nil},
		{"several documents", append(db(unnamed), db(unnamed)...), db()},
		{"the copies differ", db(unnamed), append(db(), db(renamed)...)},
		{"without the external name", db(unnamed), o("DB b")},
		{`the live object has "other"`, db(), db(renamed)},
		{"this object has an owner", db(owned), nil},
		{"the live object has an owner", db(), db("metadata: {labels: {crossplane.io/composite: x}}")},
		{"is being deleted", db(), db("metadata: {deletionTimestamp: '2024-01-01T00:00:00Z'}")},
		{"the live object is paused", db(), db(paused)},
		{"its empty policies", db("spec: {managementPolicies: []}"), nil},
		{"has begun a create", db(), db("metadata: {annotations: {crossplane.io/external-create-pending: '2024-01-01T00:00:00Z'}}")},
		{"another cloud resource", append(db(), o("DB team/a", renamed)...), nil},
		{"another cloud resource", append(db(observing), o("DB team/a", renamed)...), nil},
		{"has no external name", append(db(), o("DB team/a", unnamed)...), nil},
		{"the cluster already has DB team/a", db(observing), o("DB team/a")},
		{"DB other/a already manages", append(db(observing), o("DB other/a")...), nil},
		{"DB team/b already manages", db(), o("DB team/b", "metadata: {annotations: {crossplane.io/external-name: id-a}}")},
		{`spec.deletionPolicy the live object has "Orphan"`, db("spec: {deletionPolicy: Delete}"), db("spec: {deletionPolicy: Orphan}")},
		{"spec.providerConfigRef the live object has", db("spec: {providerConfigRef: {name: dev}}"), db("spec: {providerConfigRef: {name: prod}}")},
		{"spec.forProvider.region the live object has another", db("spec: {forProvider: {region: eu}}"), db("spec: {forProvider: {region: us}}")},
		{"spec.initProvider.zone differs from status.atProvider", db("spec: {initProvider: {zone: a}}"), db("status: {atProvider: {zone: b}}")},
		{"must be Delete or Orphan", db("spec: {deletionPolicy: orphan}"), nil},
		{"is in doubt", db("spec: {managementPolicy: Full}"), nil},
		{"add Observe", db("spec: {managementPolicies: [Create]}"), nil},
		{"both Replace and Orphan", db("spec: {managementPolicies: ['*', Replace], deletionPolicy: Orphan}"), nil},
		{"spec.forProvider.gone the namespaced kind", db("spec: {forProvider: {gone: x}}"), nil},
		{"spec.forProvider.disk the namespaced kind", db("spec: {forProvider: {disk: [{size: 1}, {size: 2}]}}"), nil},
		{"has no such field", db("spec: {forProvider: {regoin: eu}}"), nil},
		{"takes string here", db("spec: {forProvider: {region: 1}}"), nil},
		{"spec.publishConnectionDetailsTo", db("spec: {publishConnectionDetailsTo: {name: p}}"), nil},
		{"has DB prod-a with the same external name", db(), o("DB prod-a", "metadata: {annotations: {crossplane.io/external-name: id-a}}")},
		{"may delete the cloud resource", append(db("spec: {deletionPolicy: Orphan}"), o("DB team/a")...), nil},
		{"may be another account", append(db("spec: {providerConfigRef: {name: prod}}"), o("DB team/a")...), nil},
		{"DB team/a has another value", append(db("spec: {forProvider: {zone: a}}"), o("DB team/a", "spec: {forProvider: {zone: b}}")...), nil},
		{"lacks this, which identifies", append(db("spec: {forProvider: {region: eu}}"), o("DB team/a")...), nil},
		{"holds stale, which Net n1 does not have", append(db(refersTo("n1")), o("Net n1")...), append(db("spec: {forProvider: {netId: stale}}"), o("Net n1")...)},
		{"--allow-loss", db("spec: {forProvider: {gone: x}}"), nil},
		{"spec.forProvider.keySecretRef[0].namespace", db("spec: {forProvider: {keySecretRef: [{name: s, namespace: ops}]}}"), nil},
		{`"n1", which is not in these files`, append(db(refersTo("n1")), o("DB n1")...), o("Net other/n1")},
		{"Net n1, which is left behind", db(refersTo("n1")), o("Net n1")},
		{"Lone n1, which is left behind", append(db("spec: {forProvider: {anyRef: {name: n1}}}"), o("Lone n1")...), nil},
		{"Net n1, which is left behind", nodes{db(refersTo("n1"))[0], object(t, "Net n1", refersTo("n2")), object(t, "Net n2", refersTo("n1"), unnamed)}, nil},
		{"what this selects is not in these files", append(db(selecting), o("Net n1")...), nil},
		{"Net n2, which is left behind", append(db(selecting), o("Net n1", labelled)...), o("Net n2", labelled)},
		{"choose anew from n1, n2", append(db(selecting), o("Net n1", labelled)...), o("Net team/n2", labelled)},
		{"the live object chose n0", append(db(selecting), o("Net n1", labelled)...), db(refersTo("n0"))},
		{"matchControllerRef", db("spec: {forProvider: {netIdSelector: {matchControllerRef: true}}}"), nil},
	})
}

func TestSecondPhaseRefuses(t *testing.T) {
	pair := func(name string, old, next string) nodes {
		return nodes{object(t, "Net "+name, observing, old), object(t, "Net team/"+name, isSynced, next)}
	}
	done := func() nodes { return pair("a", "{}", "{}") }
	const managing = "spec: {managementPolicies: null}"
	secret := object(t, "Secret team/conn", "{apiVersion: v1, metadata: {ownerReferences: [{uid: u1}]}}")
	checkRefusals(t, RemoveOld, []refusal{
		{"have no counterpart", done()[:1], done()},
		{"have no counterpart", pair("a", "{}", "metadata: {namespace: other}"), done()},
		{"this is not observe-only", pair("a", managing, "{}"), done()},
		{"only the live object can show", done(), nil},
		{"not observe-only yet", done(), pair("a", managing, "{}")},
		{"not observe-only yet", done(), pair("a", "spec: {managementPolicies: [Observe, Delete], deletionPolicy: Orphan}", "{}")},
		{"--objects lacks its counterpart", done(), done()[:1]},
		{"another cloud resource", pair("a", "{}", renamed), done()},
		{"another cloud resource", pair("a", unnamed, "{}"), pair("a", "{}", renamed)},
		{"neither this nor the live object", pair("a", unnamed, "{}"), pair("a", unnamed, "{}")},
		{"is paused", done(), pair("a", paused, "{}")},
		{"has tried to create", done(), pair("a", "{}", "metadata: {annotations: {crossplane.io/external-create-succeeded: x}}")},
		{"status.atProvider.arn", done(), pair("a", "status: {atProvider: {arn: x}}", "status: {atProvider: {arn: z}}")},
		{"may be another account", done(), pair("a", "spec: {providerConfigRef: {name: prod}}", "{}")},
		{"has another value", done(), pair("a", "spec: {forProvider: {netId: x}}", "spec: {forProvider: {netId: z}}")},
		{"Route r may refer to this", done(), append(done(), object(t, "Route r", refersTo("a")))},
		{"is not Synced", done(), pair("a", "{}", "status: {conditions: [{type: Synced, status: 'False'}]}")},
		{"is being deleted", done(), pair("a", "{}", "metadata: {deletionTimestamp: '2024-01-01T00:00:00Z'}")},
		{"the Secret team/conn", done(), append(pair("a", "metadata: {uid: u1}", "{}"), secret)},
		{"Lone l stays cluster-scoped", done(), append(done(), object(t, "Lone l", refersTo("a")))},
		{"Lone l stays cluster-scoped", append(pair("a", labelled, "{}"), object(t, "Lone l", selecting)), done()},
		{"Net b stays cluster-scoped", append(append(done(), pair("b", refersTo("a"), "{}")...), object(t, "Lone l", refersTo("b"))), append(done(), pair("b", "{}", "{}")...)},
	})
}
