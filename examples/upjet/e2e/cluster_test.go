//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/examples/internal/stack"
	"github.com/convgen/convgen/examples/upjet/cloud"
	"github.com/convgen/convgen/internal/testkit"
)

// groups are the root groups of the cluster-scoped and the namespaced kinds.
var groups = []string{"loopback.convgen.dev", "loopback.m.convgen.dev"}

// cluster is Crossplane with a function and an XRD, the cloud, and an operator's shell.
type cluster struct {
	*stack.Stack
	stack.Shell
	builds    builds
	kube      client.Client
	cloud     *cloud.Server
	installed release
	// target is the guide's $PACKAGE.
	target string
	// asked are the writes that the user has asked for.
	asked []cloud.Call
}

func startCluster(t *testing.T, b builds) *cluster {
	c := &cluster{Stack: stack.Start(t), builds: b, cloud: &cloud.Server{}}
	t.Parallel()
	c.Shell = c.NewShell(t, "CATEGORY=loopback", "PROVIDER=provider-loopback")
	var err error
	c.kube, err = client.New(c.Config, client.Options{Scheme: runtime.NewScheme()})
	testkit.Must(t, err)
	server := httptest.NewServer(c.cloud)
	t.Cleanup(server.Close)
	t.Cleanup(func() {
		if t.Failed() {
			state, _ := c.Try(context.Background(), "kubectl get pkg,pkgrev,mrd,shops -A; kubectl get events -A | tail -n 20")
			t.Logf("the cloud's writes: %v\n%s", c.cloud.Writes(), state)
		}
	})

	function := pushFunction(t, c.Stack)
	platform := strings.NewReplacer("$CLOUD", server.URL, "$FUNCTION", function).Replace(testkit.Read(t, "testdata", "platform.yaml"))
	c.apply(t, platform)
	c.awaitScript(t, "kubectl wait function --all --for=condition=Healthy && kubectl wait xrd --all --for=condition=Established")
	return c
}

func pushFunction(t *testing.T, s *stack.Stack) (reference string) {
	return s.Push(t, stack.Package{
		Name: "function-patch-and-transform:v1.0.0", Binary: stack.Built("function-patch-and-transform"),
		Documents: []string{"{apiVersion: meta.pkg.crossplane.io/v1, kind: Function, metadata: {name: function-patch-and-transform}}"},
	})
}

func (c *cluster) apply(t *testing.T, manifest string) {
	t.Helper()
	testkit.Write(t, c.Dir, "applied.yaml", manifest)
	c.Run(t, "kubectl apply --server-side -f applied.yaml")
}

func (c *cluster) awaitScript(t *testing.T, script string) {
	t.Helper()
	stack.Await(t, "wait", func(ctx context.Context) error {
		_, err := c.Try(ctx, script)
		return err
	})
}

// tags order the releases of the bump. Any other is a pre-release.
var tags = map[release]string{before: "v1.0.0", served: "v1.1.0", stored: "v1.2.0", removed: "v2.0.0"}

func (c *cluster) publish(t *testing.T, r release) (reference string) {
	crds := slices.Sorted(maps.Values(testkit.Snapshot(t, c.builds.crds(r))))
	return c.Push(t, stack.Package{
		Name: "provider-loopback:" + cmp.Or(tags[r], "v1.1.0-"+string(r)), Binary: c.builds.binary(r),
		Documents: append([]string{"apiVersion: meta.pkg.crossplane.io/v1\nkind: Provider\nmetadata: {name: provider-loopback}"}, crds...),
	})
}

// install asks nothing of convgen.
func (c *cluster) install(t *testing.T, r release) {
	t.Helper()
	reference := c.publish(t, r)
	c.apply(t, fmt.Sprintf(`apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata: {name: provider-loopback}
spec: {package: %q, runtimeConfigRef: {name: loopback}}`, reference))
	c.awaitRelease(t, r, reference)
}

// awaitRelease returns once Crossplane runs only this release, and the cluster has its CRDs.
func (c *cluster) awaitRelease(t *testing.T, r release, reference string) {
	t.Helper()
	t.Log("install", r)
	c.installed = r
	c.awaitScript(t, fmt.Sprintf(`
		test "$(kubectl get deployments -A -o jsonpath='{..image}' | tr ' ' '\n' | grep provider)" = %q
		kubectl wait deployments -A --all --for=condition=Available
		kubectl wait providers --all --for=condition=Healthy
		versions='{.metadata.name}{range .spec.versions[*]} {.name}={.storage}{end}{"\n"}'
		for crd in %q/*; do
			test "$(kubectl get -f "$crd" -o jsonpath="$versions")" = "$(kubectl label --local -f "$crd" a=b -o jsonpath="$versions")"
		done`, reference, c.builds.crds(r)))
	stack.Await(t, "list every version", func(ctx context.Context) error {
		for _, version := range r.versions() {
			if _, err := c.managed(ctx, version); err != nil {
				return err
			}
		}
		return nil
	})
}
