package initializer_test

import (
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/test"

	"github.com/convgen/convgen/pkg/externalname"
	"github.com/convgen/convgen/pkg/externalname/initializer"
)

func ExampleNew() {
	kube := test.NewMockClient() // in a provider, the manager's
	importer := initializer.New(kube, externalname.MustCompile("/groups/{{ .parameters.group_name }}/rules/{{ .external_name }}"), nil)

	object := new(rule)
	meta.SetExternalName(object, "/groups/prod/rules/ssh")
	err := importer.Initialize(context.Background(), object)
	fmt.Println(meta.GetExternalName(object), *object.Spec.ForProvider.GroupName, err)
	// Output: ssh prod <nil>
}
