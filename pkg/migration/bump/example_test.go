package bump_test

import (
	"fmt"
	"log"

	"github.com/convgen/convgen/pkg/migration/bump"
)

func ExampleDecide() {
	decision, err := bump.Decide(bump.Options{
		CRDs:      []string{"../../../testdata/cases/widget/crd.yaml"},
		Immutable: "testdata/immutable.yaml",
		Lock:      "convgen.lock",
	})
	if err != nil {
		log.Fatal(err)
	}
	// Nothing is written until decision.Write.
	for _, kind := range decision.Kinds {
		fmt.Println(kind.Name, kind.From, "to", kind.To, kind.Removed)
	}
	// Output: Widget.demo.convgen.dev v1beta2 to v1beta3 [replicas]
}
