package replace_test

import (
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/convgen/convgen/pkg/replace"
)

func ExampleWrap() {
	_ = func(mgr manager.Manager, connector managed.TypedExternalConnector[*Server]) *managed.Reconciler {
		options := replace.Options{Immutable: map[string][]string{"Server.demo.convgen.dev": {"zone"}}}
		return managed.NewReconciler(mgr, resource.ManagedKind(serverKind),
			managed.WithTypedExternalConnector(replace.Wrap(mgr.GetClient(), connector, options)),
			managed.WithManagementPolicies(),
			managed.WithReconcilerSupportedManagementPolicies(replace.SupportedPolicies()),
		)
	}
}

func ExampleSupportedPolicies() {
	for _, policies := range []xpv2.ManagementPolicies{{"*", replace.Action}, {"Observe", replace.Action}} {
		resolver := managed.NewManagementPoliciesResolver(true, policies, managed.WithSupportedManagementPolicies(replace.SupportedPolicies()))
		fmt.Println(policies, resolver.Validate() == nil)
	}
	// Output:
	// [* Replace] true
	// [Observe Replace] false
}
