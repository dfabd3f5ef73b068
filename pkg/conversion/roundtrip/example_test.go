package roundtrip_test

import (
	"fmt"
	"log"

	"github.com/convgen/convgen/pkg/conversion/roundtrip"
	"github.com/convgen/convgen/pkg/migration"
)

func ExampleChecker() {
	project, err := migration.Load(migration.Sources{CRDs: []string{"../../../testdata/cases/widget/crd.yaml"}})
	if err != nil {
		log.Fatal(err)
	}
	definition, err := project.Kinds[0].Definition()
	if err != nil {
		log.Fatal(err)
	}
	checker, err := roundtrip.NewChecker(definition, project.Converter())
	if err != nil {
		log.Fatal(err)
	}
	const seed = 1
	for run := range 20 {
		if violation := checker.Random(seed, run); violation != nil {
			log.Fatal(violation)
		}
	}
	fmt.Println("the laws hold")
	// Output: the laws hold
}
