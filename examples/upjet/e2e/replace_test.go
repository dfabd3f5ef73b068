//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/convgen/convgen/examples/internal/stack"
	"github.com/convgen/convgen/examples/upjet/cloud"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/replace"
)

// change is an edit of an object whose policies allow a replacement.
type change struct {
	kind, before, after string
	// adds is the object's replace-on-changes annotation.
	adds string
	// write is what the first resource must get: PUT, DELETE or nothing.
	write  string
	reason xpv2.ConditionReason
}

// Each zone that must stay also gets a new description, so that upjet reports a difference.
var changes = map[string]change{
	"new-domain": {kind: "Zone", before: "domain: a.org", after: "domain: b.org", write: http.MethodDelete, reason: replace.ReasonNotNeeded},
	"last-dot":   {kind: "Zone", before: "domain: a.org", after: "domain: a.org., description: new", write: http.MethodPut},
	"same-time": {
		kind: "Zone", before: "domain: a.org, lifetime: 60s", after: "domain: a.org, lifetime: 1m, description: new", write: http.MethodPut,
	},
	"grows": {kind: "Database", adds: "size", before: "region: a, size: 10", after: "region: a, size: 20", write: http.MethodPut},
	"shrinks": {
		kind: "Database", adds: "size", before: "region: a, size: 10", after: "region: a, size: 5",
		write: http.MethodDelete, reason: replace.ReasonNotNeeded,
	},
	"unlisted": {kind: "Database", before: "region: a, size: 10", after: "region: a, size: 5", reason: replace.ReasonRefused},
	"keeps-longer": {
		kind: "Bucket", adds: "retentionDays", before: "location: a, retentionDays: 1", after: "location: a, retentionDays: 2", write: http.MethodPut,
	},
	"new-location": {kind: "Bucket", before: "location: a", after: "location: b", write: http.MethodDelete, reason: replace.ReasonNotNeeded},
}

func (c change) manifest(name, fields string) string {
	return fmt.Sprintf(`---
apiVersion: cloud.loopback.convgen.dev/v1beta2
kind: %s
metadata: {name: %s, annotations: {%s: %q}}
spec: {managementPolicies: [Observe, Create, Update, Delete, Replace], forProvider: {%s}}
`, c.kind, name, replace.ChangesAnnotation, c.adds, fields)
}

func testReplace(t *testing.T, b builds) {
	c := startCluster(t, b)
	c.install(t, served)
	var first, second string
	for name, change := range changes {
		first, second = first+change.manifest(name, change.before), second+change.manifest(name, change.after)
	}
	c.apply(t, first)
	c.awaitCreated(t, len(changes))
	c.expectNoHarm(t)

	ids := map[string]string{}
	for name := range changes {
		ids[name] = c.find(t, name).id()
	}
	c.expectPlan(t, first, second)
	c.apply(t, second)
	for name, change := range changes {
		t.Run(name, func(t *testing.T) { c.awaitOutcome(t, name, ids[name], change) })
	}
	for name, change := range changes {
		if change.write != "" {
			c.asked = append(c.asked, cloud.Call{Method: change.write, ID: ids[name]})
		}
		if change.write == http.MethodDelete {
			c.asked = append(c.asked, cloud.Call{Method: http.MethodPost, ID: c.find(t, name).id()})
		}
	}
	testkit.Must(t, c.awaitedWrites(t))
}

// expectPlan takes the immutable fields from the cluster's ManagedResourceDefinitions.
func (c *cluster) expectPlan(t *testing.T, first, second string) {
	testkit.Write(t, c.Dir, "first.yaml", first)
	testkit.Write(t, c.Dir, "second.yaml", second)
	plan := c.Run(t, `kubectl get managedresourcedefinitions -o yaml > mrds.yaml
		convgen plan --crds mrds.yaml first.yaml second.yaml || test $? = 1`)
	testkit.Contains(t, "\n"+plan,
		"\nreplace Bucket.cloud.loopback.convgen.dev new-location",
		"\nmay replace Zone.cloud.loopback.convgen.dev last-dot",
		"\nmay replace Database.cloud.loopback.convgen.dev unlisted")
}

func (c *cluster) awaitOutcome(t *testing.T, name, id string, want change) {
	stack.Await(t, name, func(context.Context) error {
		var methods []string
		for _, call := range slices.DeleteFunc(c.cloud.Writes(), func(call cloud.Call) bool { return call.ID != id })[1:] {
			methods = append(methods, call.Method)
		}
		got, o := strings.Join(methods, " "), c.find(t, name)
		if got != "" && got != want.write {
			t.Fatalf("%s got %s, want %q", id, got, want.write)
		}
		condition := o.Status.GetCondition(replace.ConditionType)
		if got != want.write || condition.Reason != want.reason || c.cloud.Get(o.id()) == nil {
			return fmt.Errorf("%s got %q, and the object has %s and %+v", id, got, o.id(), o.Status.Conditions)
		}
		return nil
	})
}
