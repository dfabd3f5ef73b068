package storage

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

const admissionGroup = admissionv1.GroupName

// admissionKinds are by resource.
var admissionKinds = map[string]string{
	"validatingwebhookconfigurations":   "ValidatingWebhookConfiguration",
	"mutatingwebhookconfigurations":     "MutatingWebhookConfiguration",
	"validatingadmissionpolicies":       "ValidatingAdmissionPolicy",
	"mutatingadmissionpolicies":         "MutatingAdmissionPolicy",
	"validatingadmissionpolicybindings": "ValidatingAdmissionPolicyBinding",
	"mutatingadmissionpolicybindings":   "MutatingAdmissionPolicyBinding",
}

// admissionObject is any of them. These fields are the same in every version.
type admissionObject struct {
	Metadata metav1.ObjectMeta               `json:"metadata"`
	Webhooks []admissionv1.ValidatingWebhook `json:"webhooks"`
	Spec     struct {
		ParamKind        admissionv1.ParamKind        `json:"paramKind"`
		MatchConstraints admissionv1.MatchResources   `json:"matchConstraints"`
		MatchConditions  []admissionv1.MatchCondition `json:"matchConditions"`
		PolicyName       string                       `json:"policyName"`
		MatchResources   admissionv1.MatchResources   `json:"matchResources"`
	} `json:"spec"`

	resource string
}

func (o admissionObject) at(path string) finding.Place {
	return at(o.resource+"."+admissionGroup, o.Metadata.Name, path)
}

// admission finds the webhooks, policies and bindings that would match other requests without a target.
func (s *search) admission(ctx context.Context) error {
	all, err := s.readAdmission(ctx)
	if err != nil {
		return err
	}
	for _, t := range s.targets {
		for _, prefix := range []string{"validating", "mutating"} {
			for _, configuration := range all[prefix+"webhookconfigurations"] {
				s.checkWebhooks(t, configuration)
			}
			for _, policy := range all[prefix+"admissionpolicies"] {
				binds := func(b admissionObject) bool { return b.Spec.PolicyName == policy.Metadata.Name }
				s.checkPolicy(t, policy, xslices.Filter(all[prefix+"admissionpolicybindings"], binds))
			}
		}
	}
	return nil
}

// readAdmission asks discovery first, since RBAC also forbids a resource that the server does not have.
func (s *search) readAdmission(ctx context.Context) (map[string][]admissionObject, error) {
	all := map[string][]admissionObject{}
	for _, version := range []string{"v1", "v1beta1", "v1alpha1"} {
		var served metav1.APIResourceList
		err := s.discovery.Get().AbsPath("/apis", admissionGroup, version).Do(ctx).Into(&served)
		if err != nil && !apierrors.IsNotFound(err) {
			resource := resourceID{Group: admissionGroup, Version: version, Resource: "*"}
			return all, s.noteUnsearched(ctx, resource, "admission rules", listError{err})
		}
		for _, listed := range served.APIResources {
			if _, seen := all[listed.Name]; seen || admissionKinds[listed.Name] == "" {
				continue
			}
			resource := resourceID{Group: admissionGroup, Version: version, Resource: listed.Name}
			all[listed.Name], err = s.listAdmission(ctx, resource)
			if err := s.noteUnsearched(ctx, resource, "admission rules", err); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

func (s *search) listAdmission(ctx context.Context, resource resourceID) (objects []admissionObject, _ error) {
	var failure error
	err := s.eachObject(ctx, resource, func(o *object) {
		decoded := admissionObject{resource: resource.Resource}
		failure = cmp.Or(failure, json.Unmarshal(treeOf(o).Append(nil), &decoded))
		objects = append(objects, decoded)
	})
	return objects, cmp.Or(err, failure)
}

func (s *search) checkWebhooks(t target, configuration admissionObject) {
	for i, webhook := range configuration.Webhooks {
		match := admissionv1.MatchResources{MatchPolicy: webhook.MatchPolicy}
		for _, rule := range webhook.Rules {
			named := admissionv1.NamedRuleWithOperations{RuleWithOperations: rule}
			match.ResourceRules = append(match.ResourceRules, named)
		}
		if len(webhook.Rules) == 0 { // unlike a binding, it then matches nothing
			continue
		}
		path, requests := fmt.Sprintf("webhooks[%d]", i), t.requests(match)
		for _, f := range slices.Concat(
			t.matchFindings(configuration.at(path+".rules"), match, requests),
			t.conditionFindings(configuration.at(path+".matchConditions"), webhook.MatchConditions, match, requests),
		) {
			s.depends(t, f)
		}
	}
}

func (s *search) checkPolicy(t target, policy admissionObject, bindings []admissionObject) {
	match := policy.Spec.MatchConstraints
	found := slices.Concat(
		t.matchFindings(policy.at("spec.matchConstraints"), match, t.requests(match)),
		t.conditionFindings(policy.at("spec.matchConditions"), policy.Spec.MatchConditions, match, t.requests(match)))
	if param := policy.Spec.ParamKind; param.APIVersion == t.groupVersion() && param.Kind == t.shortName() {
		found = append(found, finding.RetiredInAdmission.At(policy.at("spec.paramKind"),
			"names "+t.String()+", so the policy would no longer find its parameters",
			"name another version, and adapt the expressions to its fields"))
	}
	for _, binding := range bindings {
		narrower := binding.Spec.MatchResources
		reaching := xslices.Filter(t.requests(match, narrower), func(r request) bool { return t.matchesNow(match, r) })
		found = append(found, t.matchFindings(binding.at("spec.matchResources"), narrower, reaching)...)
	}
	for _, f := range found {
		s.depends(t, f)
	}
}
