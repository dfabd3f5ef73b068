package policy_test

import (
	"fmt"

	"github.com/convgen/convgen/pkg/policy"
)

func Example() {
	fmt.Println(policy.OrphanOnDelete.Set())
	fmt.Println(policy.Set{policy.Observe, policy.Create}.Single())
	fmt.Println(policy.Set{policy.All}.Namespaced(policy.DeletionOrphan))
	// Output:
	// [Observe Create Update LateInitialize] true
	// ObserveOnly
	// [Observe Create Update LateInitialize] true
}
