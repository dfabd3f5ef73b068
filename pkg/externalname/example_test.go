package externalname_test

import (
	"fmt"

	"github.com/convgen/convgen/pkg/externalname"
)

func Example() {
	template := externalname.MustCompile("/resourceGroups/{{ .parameters.resource_group_name }}/vaults/{{ .external_name }}")

	values, err := template.Parse("/resourcegroups/prod/vaults/keys", nil)
	fmt.Println(values, err)
	fmt.Println(template.Build(values))

	_, err = template.Parse("/resourceGroups/prod/vaults/keys", externalname.Values{".parameters.resource_group_name": "test"})
	fmt.Println(err)
	// Output:
	// map[.external_name:keys .parameters.resource_group_name:prod] <nil>
	// /resourceGroups/prod/vaults/keys <nil>
	// the ID "/resourceGroups/prod/vaults/keys" contradicts what is set: it has "prod" for .parameters.resource_group_name, which is "test"
}
