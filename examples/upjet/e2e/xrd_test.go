//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/convgen/convgen/examples/internal/stack"
	"github.com/convgen/convgen/internal/testkit"
)

const adding, retiring = "Add a version", "Retire the old one"

// team has Crossplane with no provider, and the files of testdata/xrd in an operator's shell.
type team struct {
	stack.Shell
	t *testing.T
}

func TestTheGuideToXRDs(t *testing.T) {
	p := startPlatform(t)
	const settings = `kubectl get configmap app database -o jsonpath='{..data.image} {..data.size}'`
	p.await(settings, "orders:1 20")
	composed := p.Run(t, "kubectl get configmap app database -o jsonpath='{..uid}'")
	p.Run(t, `kubectl patch database orders --type merge -p '{"spec":{"owner":"ada"}}'`)

	for number := 1; number <= 4; number++ {
		p.follow(adding, number)
	}
	p.await(show("databases.v2", "{.spec.storage.gb} {.status.endpoint}"), "20 database")
	p.await(show("apps.v2", "{.spec.containerImage}"), "orders:1")
	p.await(show("xdatabases.v2", "{.spec.storage.gb}"), "20")
	p.follow(adding, 5)

	// Only the claim's annotation holds backups, and only Crossplane takes that to the composite.
	p.Run(t, "sed -i 's/gb: 20/gb: 30/; s/^  storage:/  backups: true\\n&/; s/orders:1/orders:2/' claims/*; kubectl apply -f claims")
	p.await(settings, "orders:2 30")
	p.await(show("xdatabases.v2", "{.spec.backups} {.spec.storage.gb}"), "true 30")
	p.await(show("xdatabases.v1", "{.spec.owner}"), "ada")

	p.Run(t, "sed -i 's/referenceable: true/referenceable: was/; s/referenceable: false/referenceable: true/; s/: was$/: false/' xrds/*")
	check := "convgen storage check --group platform.example.org"
	p.await(check+" --crds xrds || true", "no XDatabase can use it while v2 is referenceable")
	p.follow(retiring, 1)
	// There is no garbage collector.
	p.Run(t, "kubectl delete compositionrevisions --all")
	p.await(show("databases.v2", "{.status.conditions[*].message}"), "not bound to this claim")
	p.await("cd /; "+check+" || true", "neither syncs the claim nor deletes it")
	p.follow(retiring, 2)
	p.Run(t, "sed -i 's/gb: 30/gb: 40/; s/orders:2/orders:3/' claims/*; kubectl apply -f claims")
	p.await(settings, "orders:3 40")
	p.await(show("xdatabases.v1", "{.spec.owner} {.spec.size} {.status.host}"), "ada 40 database")

	// The rules now come from the cluster's XRDs.
	p.Run(t, "rm convgen.yaml; kubectl get xrd,crd -o yaml > dump.yaml")
	p.await(show("databases.v2", "{}")+" | convgen convert --crds dump.yaml --to v1 -", "size: 40")
	p.Run(t, `kubectl patch databases.v1.platform.example.org orders --type merge -p '{"spec":{"owner":null}}'`)
	p.await(show("xdatabases.v1", "[{.spec.owner}]"), "[]")
	p.follow(retiring, 3)
	p.Run(t, "sed -i '/- name: v1/,/- name: v2/{/- name: v2/!d}' xrds/*; convgen generate --crds xrds --stamp; kubectl apply -f xrds")
	p.await("kubectl get crd apps.platform.example.org databases.platform.example.org -o jsonpath='[{..versions[*].name}]'", "[v2 v2]")
	p.Run(t, "sed -i 's/gb: 40/gb: 50/; s/orders:3/orders:4/' claims/*; kubectl apply -f claims")
	p.await(settings, "orders:4 50")
	p.await(show("xdatabases.v2", "{.spec.backups}"), "true")
	if now := p.Run(t, "kubectl get configmap app database -o jsonpath='{..uid}'"); now != composed {
		t.Errorf("the composed resources and their owners were %s, and are %s", composed, now)
	}
}

// startPlatform installs the XRDs without their second version, and the Compositions and claims.
func startPlatform(t *testing.T) team {
	s := stack.Start(t)
	t.Parallel()
	p := team{s.NewShell(t), t}
	testkit.Must(t, os.CopyFS(p.Dir, os.DirFS(testkit.Path("testdata", "xrd"))))
	manifests := testkit.Read(t, testkit.Path("packaging", "serve", "serve.yaml"))
	testkit.Write(t, p.Dir, "serve.yaml", manifests)
	s.RunServe(t, regexp.MustCompile(`image: (\S+)`).FindStringSubmatch(manifests)[1])
	testkit.Write(t, p.Dir, "function.yaml", fmt.Sprintf(`apiVersion: pkg.crossplane.io/v1
kind: Function
metadata: {name: function-patch-and-transform}
spec: {package: %q}`, pushFunction(t, s)))
	p.Run(t, `kubectl apply -f function.yaml
		for xrd in xrds/*; do sed '/- name: v2/,$d' "$xrd" | kubectl apply -f -; done
		kubectl apply -f compositions`)
	p.await("kubectl wait function --all --for=condition=Healthy && kubectl apply -f claims", "")
	return p
}

// show prints fields of a kind's only object, in the version that follows the plural.
func show(kind, fields string) string {
	return fmt.Sprintf("kubectl get %s.platform.example.org -o jsonpath='{range .items[*]}%s{end}'", kind, fields)
}

func (p team) await(script, want string) {
	p.t.Helper()
	stack.Await(p.t, script, func(ctx context.Context) error {
		output, err := p.Try(ctx, script)
		if err == nil && !strings.Contains(output, want) {
			err = fmt.Errorf("got %q, want %q", output, want)
		}
		return err
	})
}

func (p team) follow(section string, number int) {
	p.t.Helper()
	p.t.Logf("%s, step %d:\n%s", section, number, p.Run(p.t, commandsOf(p.t, "xrd.md", section, number)))
}
