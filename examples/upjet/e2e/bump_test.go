//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/convgen/convgen/examples/internal/stack"
	"github.com/convgen/convgen/examples/upjet/cloud"
	"github.com/convgen/convgen/internal/testkit"
)

// The sections of docs/upgrading.md, and the steps of the first.
const (
	commands = "Three commands"
	rollback = "Rollback"

	look, apply, patch = 1, 2, 3
)

const firstManifests = "testdata/manifests"

// user keeps manifests in Git, and applies them as Flux would.
type user struct {
	*cluster
	// edits counts the changes to a mutable field that every manifest has.
	edits int
}

func startUser(t *testing.T, b builds) *user {
	u := &user{cluster: startCluster(t, b)}
	u.install(t, before)
	u.commit(t, firstManifests, ", timezone: utc", "") // findDrift adds it
	u.awaitCreated(t, 5)
	u.expectNoHarm(t)
	u.storeExternalNames(t)
	return u
}

// storeExternalNames does what the check advises. Without LateInitialize, upjet has them only in memory.
func (u *user) storeExternalNames(t *testing.T) {
	u.target = u.publish(t, served)
	u.expectFindings(t, "orders", "books", "external-name")
	for name, kind := range map[string]string{
		"orders": "databases.cloud.loopback", "receipts": "buckets.cloud.loopback", "books": "databases.cloud.loopback.m",
	} {
		o := u.find(t, name)
		u.Run(t, fmt.Sprintf("kubectl annotate %s.convgen.dev %s crossplane.io/external-name=%s", kind, o.Name, o.id()))
	}
}

func testBump(t *testing.T, b builds) {
	u := startUser(t, b)
	u.pauseAChange(t)
	u.findStops(t)
	for _, stage := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"drift that the move would enforce is found", u.findDrift},
		{"served", u.installs(served)},
		{"back from served, before any manifest moved", u.rollBack},
		{"served again", u.installs(served)},
		{"migrate", u.migrate},
		{"stored", u.installs(stored)},
		{"back from stored", u.installs(served)},
		{"back from served, with objects stored in the new version", u.rollBack},
		{"served a third time", u.installs(served)},
		{"migrate again", u.migrate},
		{"stored again", u.installs(stored)},
		{"retire", u.retire},
		{"removed", u.installs(removed)},
		{"back from removed", u.installs(stored)},
		{"removed again", u.installs(removed)},
	} {
		passed := t.Run(stage.name, func(t *testing.T) {
			stage.run(t)
			u.expectNoHarm(t)
			u.edit(t)
		})
		if !passed {
			return
		}
	}
	u.deleteAll(t)
}

// testDroppedMove shows that what testBump waits for never comes with a wrong conversion.
func testDroppedMove(t *testing.T, b builds) {
	u := startUser(t, b)
	u.install(t, dropsMove)
	stack.Await(t, "the provider should want to replace the database and the bucket", func(ctx context.Context) error {
		problems := fmt.Sprint(u.unhealthy(ctx))
		if !strings.Contains(problems, "orders is not Synced") || !strings.Contains(problems, "receipts is not Synced") {
			return fmt.Errorf("the problems are: %s", problems)
		}
		t.Log(problems)
		return nil
	})
}

// testStampedRules needs rules that the cluster's CRD lacks, since Crossplane drops its annotations.
func testStampedRules(t *testing.T, b builds) {
	c := startCluster(t, b)
	c.install(t, hooked)
	output, err := c.Try(t.Context(), "convgen storage check --group "+groups[0])
	if err == nil {
		t.Fatalf("the check passes:\n%s", output)
	}
	testkit.Contains(t, output, "only the provider has the hook split")
	// Without a reference, only the CRDs and their rules tell which release is installed.
	c.awaitScript(t, fmt.Sprintf("convgen upgrade %q --qps=200 | grep 'is installed'", b.crds(hooked)))
	testkit.Contains(t, c.Run(t, fmt.Sprintf("convgen upgrade %q --qps=200", b.crds(served))), "is safe to install")
}

// commit writes each manifest anew, and applies them all.
func (u *user) commit(t *testing.T, from, before, after string) {
	t.Helper()
	for name, text := range testkit.Snapshot(t, from) {
		testkit.Write(t, u.manifests(), name, strings.ReplaceAll(text, before, after))
	}
	u.Run(t, "kubectl apply --server-side -f manifests")
}

func (u *user) manifests() string { return filepath.Join(u.Dir, "manifests") }

func (u *user) note() string { return fmt.Sprint("edit-", u.edits) }

func (u *user) revertManifests(t *testing.T) {
	t.Helper()
	u.commit(t, firstManifests, "edit-0", u.note())
	u.applyZone(t, "v1beta1")
	u.awaitComposed(t, "v1beta1")
}

func (u *user) awaitComposed(t *testing.T, version string) {
	t.Helper()
	u.awaitScript(t, "kubectl get shop books -o jsonpath='{..resourceRefs[*].apiVersion}' | grep "+version)
}

// edit expects one update of each resource, which changes nothing but the note.
func (u *user) edit(t *testing.T) {
	t.Helper()
	objects, err := u.active(t.Context())
	testkit.Must(t, err)
	last := u.note()
	u.edits++
	want := map[string]string{}
	for _, o := range objects {
		want[o.id()] = strings.Replace(string(u.cloud.Get(o.id())), last, u.note(), 1)
		u.asked = append(u.asked, cloud.Call{Method: http.MethodPut, ID: o.id()})
	}
	u.commit(t, u.manifests(), last, u.note())
	u.expectNoHarm(t)
	for id, document := range want {
		if got := string(u.cloud.Get(id)); got != document {
			t.Fatalf("%s is %s, want %s", id, got, document)
		}
	}
}

// applyZone applies the one manifest that is not in Git.
func (u *user) applyZone(t *testing.T, version string) {
	u.apply(t, `{"apiVersion": "cloud.loopback.convgen.dev/`+version+`", "kind": "Zone", "metadata": {"name": "paused"},
		"spec": {"forProvider": {"domain": "example.net"}}}`)
}

// pauseAChange leaves a zone that would be updated if anything unpaused it.
func (u *user) pauseAChange(t *testing.T) {
	u.applyZone(t, "v1beta1")
	u.awaitCreated(t, 1)
	u.expectNoHarm(t)
	u.Run(t, `kubectl patch zones.cloud.loopback.convgen.dev paused --type merge --patch '{
		"metadata": {"annotations": {"crossplane.io/paused": "true"}}, "spec": {"forProvider": {"description": "not yet"}}}'`)
}

// findDrift adds a key to a map that only initProvider has. upjet ignores that until the move.
// The user then adds it to the manifest, as the finding advises.
func (u *user) findDrift(t *testing.T) {
	id := u.find(t, "orders").id()
	var database cloud.Database
	testkit.Must(t, json.Unmarshal(u.cloud.Get(id), &database))
	database.Parameters["timezone"] = "utc"
	u.cloud.Set(id, json.RawMessage(testkit.JSON(t, database)))
	u.expectNoHarm(t)

	u.target = u.publish(t, served)
	u.expectFindings(t, "orders", "parameters")
	u.revertManifests(t)
}

func (u *user) findStops(t *testing.T) {
	first, second := u.publish(t, served), u.publish(t, stored)
	u.target = u.publish(t, removed)
	u.expectFindings(t, first+": cannot be skipped", second+": cannot be skipped", "convgen upgrade "+first)
}

func (u *user) installs(r release) func(*testing.T) {
	return func(t *testing.T) { u.upgradeTo(t, r) }
}

func (u *user) migrate(t *testing.T) {
	move := nextCommand(u.expectFindings(t, "orders: kubectl last applied it as v1beta1", "move its Composition to v1beta2"))
	if output := u.Run(t, "cd manifests; "+move); strings.Contains(output, "warning:") {
		t.Fatalf("%s warns:\n%s", move, output)
	}
	u.Run(t, "kubectl apply --server-side -f manifests")
	u.applyZone(t, "v1beta2")
	u.awaitComposed(t, "v1beta2")
	testkit.Contains(t, u.follow(t, commands, look), "is installed, and nothing is left to do")
}

func (u *user) retire(t *testing.T) {
	u.target = u.publish(t, removed)
	u.expectFindings(t, "v1beta1 is left to retire", "--apply")
	testkit.Contains(t, u.follow(t, commands, apply), "retired v1beta1", "is safe to install")
	restored := u.Run(t, "kubectl apply --server-side --force-conflicts --field-manager restore --dry-run=server -f $(ls -t convgen-backup-* | head -n 1)")
	testkit.Contains(t, restored, "/orders ", "/late-initialized ")
}

func (u *user) rollBack(t *testing.T) {
	u.revertManifests(t)
	u.target = u.publish(t, before)
	u.expectFindings(t, "is a rollback", "orders: the provider writes through v1beta2")
	u.follow(t, rollback, 2)
	u.follow(t, rollback, 3)
	u.follow(t, commands, patch)
	u.awaitUpgrade(t, before)
	u.follow(t, rollback, 5)
	if !meta.IsPaused(u.find(t, "paused")) {
		t.Fatal("the rollback has unpaused an object that the user paused")
	}
	u.Run(t, "kubectl get $CATEGORY -A -o yaml --show-managed-fields > all.yaml")
	all := testkit.Read(t, u.Dir, "all.yaml")
	if strings.Contains(all, "v1beta2") || strings.Contains(all, "before-first-apply") {
		t.Fatalf("an object still names the new version, or has lost its managers:\n%s", all)
	}
}

func (u *user) deleteAll(t *testing.T) {
	objects, err := u.active(t.Context())
	testkit.Must(t, err)
	for _, o := range objects {
		u.asked = append(u.asked, cloud.Call{Method: http.MethodDelete, ID: o.id()})
	}
	// No garbage collector runs here, so what was composed is deleted by name.
	u.Run(t, "kubectl delete -f manifests; kubectl delete databases.cloud.loopback.m.convgen.dev --all")
	u.expectNoHarm(t)
}
