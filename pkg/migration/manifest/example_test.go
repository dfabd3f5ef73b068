package manifest_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/pkg/migration/manifest"
)

func ExampleMigrate() {
	catalog, err := migration.Open(migration.Sources{CRDs: []string{"../../../testdata/cases/widget/crd.yaml"}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := manifest.Migrate(catalog, []string{"-"}, manifest.Options{Stdin: strings.NewReader(`
apiVersion: demo.convgen.dev/v1beta1
kind: Widget
spec:
  forProvider:
    region: eu
  initProvider:
    zone: eu-a # next to the queue
`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Files[0].After)
	// Output:
	// apiVersion: demo.convgen.dev/v1beta2
	// kind: Widget
	// spec:
	//   forProvider:
	//     region: eu
	//     zone: eu-a # next to the queue
}
