//go:build e2e

package kube

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/examples/internal/apiserver"
	"github.com/convgen/convgen/examples/internal/stack"
	"github.com/convgen/convgen/internal/testkit"
)

const admissionV1 = "apiVersion: admissionregistration.k8s.io/v1"

// rule takes the creates of some versions and resources.
func rule(versions, resources string) string {
	return fmt.Sprintf("{apiGroups: [GROUP], apiVersions: [%s], resources: [%s], operations: [CREATE]}", versions, resources)
}

// deny adds a policy that refuses the Disk of its own name.
func (s *site) deny(t *testing.T, name, policy, binding string) {
	t.Helper()
	s.add(t, fmt.Sprintf(`{%s, kind: ValidatingAdmissionPolicy, metadata: {name: %s},
		spec: {validations: [{expression: "object.metadata.name != '%[2]s'", message: refused}], %s}}`, admissionV1, name, policy))
	s.add(t, fmt.Sprintf(`{%s, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %s},
		spec: {policyName: %[2]s, validationActions: [Deny], %s}}`, admissionV1, name, binding))
}

func testPolicies(t *testing.T, s *site) {
	s.installBoth(t)
	old, all := rule(v1beta1, "disks"), rule("'*'", "disks")
	constraints := func(text string) string { return "matchConstraints: {resourceRules: [" + text + "]}" }
	s.deny(t, "wildcard", constraints(all), "")
	s.deny(t, "both", constraints(old+","+rule(v1beta2, "'*'")), "")
	s.deny(t, "unrelated", constraints(rule("'*'", "tapes")), "matchResources: {resourceRules: ["+rule(v1beta1, "'*'")+"]}")
	lacks(t, s.storage(t, 0, "check", "--retire", v1beta1), "warning")

	s.deny(t, "equivalent", constraints(old), "")
	s.deny(t, "exact", "matchConstraints: {matchPolicy: Exact, resourceRules: ["+old+"]}", "")
	s.deny(t, "bound", constraints(all), "matchResources: {resourceRules: ["+old+"]}")
	s.deny(t, "excluded", "matchConstraints: {resourceRules: ["+all+"], excludeResourceRules: ["+old+"]}", "")
	s.deny(t, "conditional", constraints(all)+`, matchConditions: [{name: old, expression: "request.kind.version == 'v1beta1'"}]`, "")
	s.add(t, `{`+admissionV1+`beta1, kind: MutatingAdmissionPolicy, metadata: {name: sets-size}, spec: {reinvocationPolicy: Never, `+constraints(old)+`,
		mutations: [{patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/size', value: 7}]"}}]}}`)
	s.add(t, `{`+admissionV1+`beta1, kind: MutatingAdmissionPolicyBinding, metadata: {name: sets-size}, spec: {policyName: sets-size}}`)
	s.add(t, `{`+admissionV1+`, kind: ValidatingAdmissionPolicy, metadata: {name: parameters}, spec: {validations: [{expression: "true"}],
		paramKind: {apiVersion: GROUP/v1beta1, kind: Disk}, `+constraints(rule("'*'", "tapes"))+"}}")
	output := s.expectHeld(t,
		"equivalent: spec.matchConstraints: without v1beta1 it stops matching disks."+s.group+" (CREATE)",
		"exact: spec.matchConstraints: without", "bound: spec.matchResources: without", "conditional: spec.matchConditions: the condition old",
		"excluded: spec.matchConstraints: without v1beta1 it no longer excludes", "sets-size: spec.matchConstraints: without",
		"parameters: spec.paramKind: names Disk")
	lacks(t, output, "wildcard:", "both:", "unrelated:")

	isMutated := func() bool {
		o, err := s.try(t, s.disk(t, v1beta2, "any", "{}"))
		return err == nil && strings.Contains(testkit.JSON(t, o.Object["spec"]), "7")
	}
	stack.Await(t, "the mutation", func(context.Context) error {
		if !isMutated() {
			return errors.New("the size is not set")
		}
		return nil
	})
	expect := func(version, answer string, names ...string) {
		for _, name := range names {
			s.awaitAnswer(t, s.disk(t, version, name, "{}"), answer)
		}
	}
	expect(v1beta1, "refused", "exact", "conditional")
	expect(v1beta2, "refused", "wildcard", "both", "equivalent", "bound")
	expect(v1beta2, "", "excluded")
	s.removeOld(t)
	expect(v1beta2, "refused", "wildcard", "both", "excluded")
	expect(v1beta2, "", "equivalent", "bound", "exact", "conditional")
	if isMutated() {
		t.Error("the mutating policy still matches")
	}
}

// refuseOwnName refuses the object that has the name of the request's path.
func refuseOwnName(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Response = &admissionv1.AdmissionResponse{
		UID: review.Request.UID, Allowed: "/"+review.Request.Name != r.URL.Path, Result: &metav1.Status{Message: "refused"},
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review)
}

func (s *site) addWebhook(t *testing.T, hook apiserver.Webhook, prefix, name, policy, rules string) {
	t.Helper()
	s.add(t, fmt.Sprintf(`{%s, kind: %sWebhookConfiguration, metadata: {name: %s}, webhooks: [{name: %[3]s.convgen.dev, sideEffects: None,
		admissionReviewVersions: [v1], matchPolicy: %s, rules: [%s], clientConfig: {url: %q, caBundle: %s}}]}`,
		admissionV1, prefix, name, policy, rules, hook.URL("/"+name), base64.StdEncoding.EncodeToString(hook.CABundle)))
}

func testWebhooks(t *testing.T, s *site) {
	s.installBoth(t)
	s.apply(t, s.disk(t, v1beta2, "status", "{}"))
	hook := serve(t, http.HandlerFunc(refuseOwnName))
	old := rule(v1beta1, "disks")
	s.addWebhook(t, hook, "Validating", "wildcard", "Exact", rule("'*'", "'*'"))
	s.addWebhook(t, hook, "Validating", "newer", "Equivalent", rule(v1beta2, "disks"))
	s.addWebhook(t, hook, "Validating", "scoped", "Equivalent", strings.Replace(old, "{", "{scope: Namespaced, ", 1))
	s.addWebhook(t, hook, "Validating", "equivalent", "Equivalent", old)
	s.addWebhook(t, hook, "Mutating", "exact", "Exact", old)
	s.addWebhook(t, hook, "Mutating", "status", "Equivalent",
		strings.ReplaceAll(rule(v1beta1, "'*/*'")+","+rule(v1beta2, "disks"), "CREATE", "'*'"))
	output := s.expectHeld(t,
		"validatingwebhookconfigurations.admissionregistration.k8s.io equivalent: webhooks[0].rules: without v1beta1 it stops matching",
		"mutatingwebhookconfigurations.admissionregistration.k8s.io exact:", "status: webhooks[0].rules:", "(UPDATE of status)")
	lacks(t, output, "wildcard:", "newer:", "scoped:")

	s.awaitAnswer(t, s.disk(t, v1beta1, "exact", "{}"), "refused")
	s.awaitAnswer(t, s.disk(t, v1beta2, "equivalent", "{}"), "refused")
	testkit.Contains(t, fmt.Sprint(s.patch(t, v1beta2, "status", "status: {}", "status")), "refused")
	s.removeOld(t)
	for name, answer := range map[string]string{"wildcard": "refused", "newer": "refused", "equivalent": "", "exact": ""} {
		s.awaitAnswer(t, s.disk(t, v1beta2, name, "{}"), answer)
	}
	testkit.Must(t, s.patch(t, v1beta2, "status", "status: {}", "status"))
}
