package migration_test

import (
	"fmt"
	"log"

	"github.com/convgen/convgen/pkg/migration"
)

func ExampleLoad() {
	project, err := migration.Load(migration.Sources{CRDs: []string{"../../testdata/cases/widget/crd.yaml"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range project.Changes() {
		if change.Path == "spec.initProvider.zone" {
			fmt.Println(change.Path, change.Change, change.Step)
		}
	}
	converted, err := project.Converter().Convert(
		[]byte(`{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Widget","spec":{"forProvider":{"disk":[{"type":"ssd"}]}}}`), "v1beta2")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", converted)
	// Output:
	// spec.initProvider.zone removed move
	// {"apiVersion":"demo.convgen.dev/v1beta2","kind":"Widget","spec":{"forProvider":{"disk":{"type":"ssd"}}}}
}
