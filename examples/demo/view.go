package main

import (
	"fmt"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	yamlwriter "sigs.k8s.io/yaml"

	database "github.com/convgen/convgen/examples/provider/apis/database/v1beta2"
	"github.com/convgen/convgen/examples/provider/cloud"
)

var cloudKey = cloud.Key{Type: cloud.Instance, Name: "orders"}

// instance names the demo's object. It is unstructured so that the demo shows what the server sent.
func instance(version string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(database.CRDGroup + "/" + version)
	object.SetKind("Instance")
	object.SetName(cloudKey.Name)
	return object
}

func instanceWithSpec(version, specYAML string) (*unstructured.Unstructured, error) {
	var spec map[string]any
	if err := yaml.Unmarshal([]byte(specYAML), &spec); err != nil {
		return nil, err
	}
	object := instance(version)
	object.Object["spec"] = spec
	return object, nil
}

// show prints the object's parameters, and fails unless they are the wanted ones.
func (t tour) show(object *unstructured.Unstructured, wantSpec string) error {
	version := object.GroupVersionKind().Version
	want, err := instanceWithSpec(version, wantSpec)
	if err != nil {
		return err
	}
	spec, _ := object.Object["spec"].(map[string]any)
	got := instance(version)
	got.Object["spec"] = map[string]any{"forProvider": spec["forProvider"], "initProvider": spec["initProvider"]}

	text, err := yamlwriter.Marshal(got.Object)
	if err != nil {
		return err
	}
	if _, err := t.out.Write(text); err != nil {
		return err
	}
	if diff := cmp.Diff(want.Object, got.Object); diff != "" {
		return fmt.Errorf("%s is not as described (-want +got):\n%s", version, diff)
	}
	return nil
}
