package e2e

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/testkit/registry"
)

func TestUpgradeKnowsTheProviderAndItsReleases(t *testing.T) {
	host, u := registry.Start(t), startUpgrading(t, beforeBump)
	push := func(name string, p phase) string { return host.Push(t, "acme/"+name, u.documents(t, p)...) }
	first, patch := push("provider-demo:v1.0.0", beforeBump), push("provider-demo:v1.0.1", beforeBump)
	serves, stores := push("provider-demo:v1.1.0", served), push("provider-demo:v1.2.0", stored)
	last := push("provider-demo:v2.0.0", removed)
	crossplane := u.installPackages(t)
	crossplane.run(t, "demo", first, u.crd.Name)
	crossplane.run(t, "other", host.Host+"/acme/provider-other:v1.0.0", "queues.other.convgen.dev")

	expectText(t, u.look(t, 0, first), isDone)
	expectText(t, u.look(t, 0, patch), isSafe)
	output := u.look(t, 1, last, "--apply")
	expectText(t, output, serves+": cannot be skipped: it serves v1beta2", stores+": cannot be skipped: it stores v1beta2")
	expectSame(t, "the install",
		`kubectl patch provider.pkg.crossplane.io/demo --type merge --patch '{"spec":{"package":"`+serves+`"}}' --kubeconfig=`+u.kubeconfig,
		nextCommand(paste(t, t.TempDir(), nextCommand(output))))
	expectText(t, u.look(t, 0, push("provider-renamed:v1.1.0", served)), "warning: Provider demo: it has provider-demo")

	crossplane.request(t, "demo", serves)
	for _, reference := range []string{serves, stores} {
		output = u.look(t, 1, reference, "--apply")
		expectText(t, output, "has not finished installing "+serves, "kubectl wait provider.pkg.crossplane.io/demo")
	}
	crossplane.run(t, "demo", serves, u.crd.Name)
	expectText(t, u.look(t, 1, serves), "has not finished installing") // the CRD lags behind
	u.goTo(t, served)
	expectText(t, u.look(t, 0, serves), isDone)
	expectText(t, u.look(t, 0, patch), "is a rollback")

	crossplane.run(t, "demo", last, u.crd.Name)
	expectText(t, u.look(t, 1, last, "--apply"), "it was given the package too early", "set spec.package back")

	crossplane.run(t, "demo", serves, u.crd.Name)
	u.others = append(u.others, u.installFreeForm(t, "other.convgen.dev", "Queue", apiextensionsv1.ClusterScoped).crd)
	output = u.look(t, 1, push("provider-demo:v1.1.1", served))
	expectText(t, output, "its kinds belong to several Providers: demo, other")
	expectText(t, u.look(t, 2, strings.Replace(last, "v2.0.0", "v9.0.0", 1)), "404")
}
