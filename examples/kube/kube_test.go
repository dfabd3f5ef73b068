//go:build e2e

// Package kube runs convgen storage on kube-apiserver, and has the server confirm each finding. Use `make e2e`.
package kube

import (
	"os/exec"
	"strings"
	"testing"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/examples/internal/stack"
	"github.com/convgen/convgen/internal/testkit"
)

// TestStorage runs one test at a time, since --retire searches the whole cluster. Each has an API group of its own.
func TestStorage(t *testing.T) {
	c := startCluster(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *site)
	}{
		{"missing rights", testRights}, // first, while the cluster has no other CRD
		{"the Job", testJob},           // while it has few, since each is a right to take away
		{"the storage commands as the Job", testStorageAsJob},
		{"a release that prunes", testPruned},
		{"a release that rejects", testRejected},
		{"a release with other defaults", testDefaults},
		{"a release with a new version", testNewVersion},
		{"a release that prunes a saved value", testSavedValuePruned},
		{"a release that lacks a kind", testLackingKind},
		{"a release with other rules", testChangedRules},
		{"a release that hides what the annotation holds", testOnlyInTheAnnotation},
		{"a release that stops serving a version", testNoLongerServed},
		{"admission policies", testPolicies},
		{"admission webhooks", testWebhooks},
		{"Helm releases", testHelm},
		{"Crossplane's objects", testCrossplane},
		{"a rollback that loses a value", testLoss},
		{"a webhook that drops a value", testForeignWebhook},
		{"losses that are hard to see", testHiddenLosses},
		{"an unserved version with nothing to lose", testUnservedAndEqual},
		{"a dependent whose webhook drops a value", testDependentLoses},
		{"running again", testAgain},
		{"sequences of applies", testSequences},
		{"sequences beside other webhooks", testSequencesBesideOthers},
		{"an apply through Go types", testGoTypesHideTheNull},
		{"an apply that prunes a block", testPrunedBlockKeepsHiddenValues},
		{"an apply with a null of its own", testManifestsNullMakesNoBlock},
		{"an apply that removes a block", testRemovedBlockGoes},
		{"an update that removes a block", testDeletionSticks},
		{"applies that look the same", testWebhookCannotTell},
		{"an apply that empties a shared block", testEmptiedBlockKeepsThePeersValue},
		{"rules under apply", testRulesUnderApply},
		{"an apply that removes a field of a cel rule", testRemovedCELFieldGoes},
		{"an update of a union after a switch", testUnionAfterASwitch},
		{"the API server as the cause", testAPIServerIsTheCause},
		{"a removal beside a controller", testRemovalBesideAController},
		{"lingering values", testLingeringIsNamed},
		{"lingering values beside defaults", testLingeringBesideDefaults},
		{"lingering values beside an owned one", testNoCommandTakesAnOwnedValue},
		{"lingering values beside a removed version", testManagerOutsideThePlan},
		{"certificates", testCertificates},
		{"beside upjet's migrator", testUpjetsMigrator},
		{"after upjet's migrator alone", testAfterUpjetAlone},
		{"upjet's migrator without the webhook", testUpjetInAnOutage},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, c.newSite(t)) })
	}
}

type cluster struct {
	plane      *envtest.Environment
	server     *apiserver.Server
	client     dynamic.Interface
	binary     string
	kubeconfig string
	sites      int
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{plane: stack.NewControlPlane(t)}
	c.plane.ControlPlane.GetAPIServer().Configure().
		Set("feature-gates", "MutatingAdmissionPolicy=true").
		Set("runtime-config", "admissionregistration.k8s.io/v1beta1=true")
	binary, err := exec.Command("go", "tool", "-n", "convgen").Output()
	testkit.Must(t, err)
	rest.SetDefaultWarningHandler(rest.NoWarnings{}) // the server warns of what ratcheting spares
	config, err := c.plane.Start()
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, c.plane.Stop()) })
	c.binary, c.client = strings.TrimSpace(string(binary)), dynamic.NewForConfigOrDie(config)
	c.kubeconfig = testkit.Write(t, t.TempDir(), "kubeconfig", string(c.plane.KubeConfig))
	c.server, err = apiserver.Connect(config)
	testkit.Must(t, err)
	return c
}
