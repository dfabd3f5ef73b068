package e2e

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"
)

const (
	v1beta1 = "v1beta1"
	v1beta2 = "v1beta2"
	v1beta3 = "v1beta3"

	// absent is what mismatch finds at a path with no value.
	absent = "null"

	patience = time.Minute
)

var bothVersions = []string{v1beta1, v1beta2}

type object = unstructured.Unstructured

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// toJSON turns a test's own YAML literal into JSON.
func toJSON(text string) []byte {
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		panic(fmt.Sprintf("%q: %v", text, err))
	}
	return encoded
}

// parse gives a YAML literal the Go types that the API server's answers have.
func parse(text string) any {
	var value any
	if err := json.Unmarshal(toJSON(text), &value); err != nil {
		panic(err)
	}
	return value
}

// mismatch returns an error unless the value at path equals the YAML in want.
func mismatch(o *object, path, want string) error {
	got, err := fieldpath.Pave(o.Object).GetValue(path)
	if err != nil && !fieldpath.IsNotFound(err) {
		return err
	}
	if cmp.Equal(parse(want), got) {
		return nil
	}
	found, _ := json.Marshal(got)
	whole, _ := o.MarshalJSON()
	return fmt.Errorf("%s %s is %s, want %s, in\n%s", o.GroupVersionKind().Version, path, found, toJSON(want), whole)
}

func expect(t *testing.T, o *object, path, want string) {
	t.Helper()
	if err := mismatch(o, path, want); err != nil {
		t.Error(err)
	}
}

func set(t *testing.T, o *object, path, value string) {
	t.Helper()
	must(t, fieldpath.Pave(o.Object).SetValue(path, parse(value)))
}

// eventually polls until check passes, and otherwise fails with its last complaint.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	var last error
	err := wait.PollUntilContextTimeout(t.Context(), 25*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	must(t, errors.Join(err, last))
}
