//go:build e2e

package kube

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/convgen/convgen/examples/internal/stack"
	"github.com/convgen/convgen/internal/testkit"
)

const (
	oldDisk = "{apiVersion: GROUP/v1beta1, kind: Disk, metadata: {name: secret-name}}"
	newDisk = "{apiVersion: GROUP/v1beta2, kind: Disk, metadata: {name: secret-name}}"
)

// addRevision stores a release as Helm does.
func (s *site) addRevision(t *testing.T, kind, name string, revision int, status, manifest string) {
	t.Helper()
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err := writer.Write([]byte(testkit.JSON(t, map[string]string{"manifest": "---\n" + strings.ReplaceAll(manifest, "GROUP", s.group)})))
	testkit.Must(t, err)
	testkit.Must(t, writer.Close())
	field := map[string]string{"Secret": "type: helm.sh/release.v1, stringData", "ConfigMap": "data"}[kind]
	s.add(t, fmt.Sprintf(`{apiVersion: v1, kind: %s, metadata: {name: sh.helm.release.v1.%s.v%d, namespace: default,
		labels: {owner: helm, name: %[2]s, version: "%d", status: %s}}, %s: {release: %s}}`,
		kind, name, revision, status, field, base64.StdEncoding.EncodeToString(zipped.Bytes())))
}

// expectUnreachable shows that, once the version is removed, no client finds an object by a reference that names it.
func (s *site) expectUnreachable(t *testing.T) {
	t.Helper()
	s.apply(t, s.parse(t, newDisk))
	s.get(t, v1beta1, "secret-name")
	s.removeOld(t)
	if _, err := s.resource(s.parse(t, oldDisk)).Get(t.Context(), "secret-name", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("want the old version gone, got %v", err)
	}
}

func testHelm(t *testing.T, s *site) {
	s.installBoth(t)
	s.addRevision(t, "Secret", "migrated", 9, "superseded", oldDisk)
	s.addRevision(t, "Secret", "migrated", 10, "deployed", newDisk+"\n---\n{apiVersion: GROUP/v1beta1, kind: Tape}")
	s.addRevision(t, "Secret", "uninstalled", 1, "uninstalled", oldDisk)
	lacks(t, s.storage(t, 0, "check", "--retire", v1beta1), "warning")

	s.addRevision(t, "Secret", "stuck", 1, "deployed", oldDisk)
	s.addRevision(t, "Secret", "stuck", 2, "failed", newDisk)
	testkit.Contains(t, s.storage(t, 0, "check", "--retire", v1beta1, "--skip-secrets"), "warning: secrets: not searched for Helm releases")
	s.addRevision(t, "ConfigMap", "plain", 1, "deployed", "{apiVersion: v1, kind: List, items: ["+oldDisk+"]}")
	s.add(t, `{apiVersion: v1, kind: Secret, type: helm.sh/release.v1, stringData: {release: secret-text},
		metadata: {name: broken, namespace: default, labels: {owner: helm, name: broken, version: "1", status: deployed}}}`)
	output := s.expectHeld(t,
		"secrets default/sh.helm.release.v1.stuck.v1: revision 1 of the Helm release stuck names Disk as "+s.group+"/v1beta1",
		"configmaps default/sh.helm.release.v1.plain.v1:", "cannot tell what revision 1 of the Helm release broken names")
	lacks(t, output, "secret-", "stuck.v2", "migrated.v", "uninstalled")
	s.expectUnreachable(t)
}

func testCrossplane(t *testing.T, s *site) {
	s.installBoth(t)
	const pipeline = "{pipeline: [{step: one, input: %s}]}"
	var want []string
	for i, c := range []struct{ kind, group, namespace, spec, path string }{
		{"Usage", "apiextensions.crossplane.io", "", "{of: %s}", "spec.of"},
		{"Usage", "protection.crossplane.io", "default", "{by: %s}", "spec.by"},
		{"ClusterUsage", "protection.crossplane.io", "", "{of: %s}", "spec.of"},
		{"Object", "kubernetes.crossplane.io", "", "{forProvider: {manifest: %s}}", "spec.forProvider.manifest"},
		{"Object", "kubernetes.m.crossplane.io", "default", "{references: [{patchesFrom: %s}]}", "spec.references[0].patchesFrom"},
		{"Composition", "apiextensions.crossplane.io", "", "{resources: [{base: %s}]}", "spec.resources[0].base"},
		{"Composition", "apiextensions.crossplane.io", "", fmt.Sprintf(pipeline, "{resources: [{base: %s}]}"), "spec.pipeline[0].input.resources[0].base"},
		{"Composition", "apiextensions.crossplane.io", "", fmt.Sprintf(pipeline, `{inline: {template: "%s"}}`), "spec.pipeline[0].input.inline.template"},
	} {
		scope := map[string]string{"": "Cluster", "default": "Namespaced"}[c.namespace]
		crd := definition(t, c.kind, c.group, scope, "v1", version("v1", "x-kubernetes-preserve-unknown-fields: true"))
		testkit.Must(t, s.server.Install(t.Context(), s.hook, crd))
		for name, disk := range map[string]string{"old": oldDisk, "moved": newDisk} {
			s.add(t, fmt.Sprintf("{apiVersion: %s/v1, kind: %s, metadata: {name: %s%d, namespace: %q}, spec: %s}",
				c.group, c.kind, name, i, c.namespace, fmt.Sprintf(c.spec, disk)))
		}
		want = append(want, fmt.Sprintf("old%d: %s: names Disk as %s/v1beta1", i, c.path, s.group))
	}
	lacks(t, s.expectHeld(t, want...), "moved", "secret-")
	s.expectUnreachable(t)
}

// testRights grants what the manual lists, a row at a time.
func testRights(t *testing.T, s *site) {
	s.installBoth(t)
	s.apply(t, s.disk(t, v1beta1, "one", "{size: 1}"))
	user, err := s.plane.AddUser(envtest.User{Name: "operator"}, nil)
	testkit.Must(t, err)
	kubeconfig, err := user.KubeConfig()
	testkit.Must(t, err)
	s.user = testkit.Write(t, t.TempDir(), "kubeconfig", string(kubeconfig))
	grant := func(name, groups, resources, verbs string) {
		const rbac = "apiVersion: rbac.authorization.k8s.io/v1"
		s.add(t, fmt.Sprintf("{%s, kind: ClusterRole, metadata: {name: %s}, rules: [{apiGroups: [%s], resources: [%s], verbs: [%s]}]}", rbac, name, groups, resources, verbs))
		s.add(t, fmt.Sprintf(`{%s, kind: ClusterRoleBinding, metadata: {name: %s}, subjects: [{kind: User, name: operator}],
			roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[2]s}}`, rbac, name))
		stack.Await(t, "the role", func(context.Context) error {
			first := func(list string) string { return strings.Split(list, ",")[0] }
			review, err := s.try(t, s.parse(t, fmt.Sprintf(`{apiVersion: authorization.k8s.io/v1, kind: SubjectAccessReview,
				spec: {user: operator, resourceAttributes: {group: %s, resource: %s, verb: %s}}}`, first(groups), first(resources), first(verbs))))
			if err == nil && review.Object["status"].(map[string]any)["allowed"] != true {
				return fmt.Errorf("%s is not granted yet", name)
			}
			return err
		})
	}
	grant("crds", "apiextensions.k8s.io", "customresourcedefinitions", "list, get")
	grant("crd-status", "apiextensions.k8s.io", "customresourcedefinitions/status", "update")
	grant("disks", "GROUP", "disks", "list, get, patch")
	const unknown = ", so convgen cannot tell: "
	s.expectHeld(t, "secrets: not searched for Helm releases"+unknown, "--skip-secrets", "configmaps: not searched",
		"validatingwebhookconfigurations.admissionregistration.k8s.io: not searched for admission rules"+unknown,
		"mutatingadmissionpolicybindings.admissionregistration.k8s.io: not searched", `User "operator" cannot list`)

	grant("admission", "admissionregistration.k8s.io", "'*'", "list")
	grant("configmaps", "''", "configmaps", "list, get")
	lacks(t, s.expectHeld(t, "secrets: not searched"), "crossplane.io", "admission", "configmaps")
	s.storage(t, 0, "migrate", "--retire", v1beta1, "--skip-secrets")

	grant("secret-names", "''", "secrets", "list")
	s.storage(t, 0, "check", "--retire", v1beta1)
	s.addRevision(t, "Secret", "unread", 1, "deployed", newDisk)
	s.expectHeld(t, `User "operator" cannot get resource "secrets"`)
}
