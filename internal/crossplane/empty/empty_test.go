package empty_test

import (
	"reflect"
	"testing"

	"dario.cat/mergo"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/crossplane/empty"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

func TestEmptyIsWhatLosesInUpjetsMerge(t *testing.T) {
	for _, text := range []string{
		`null`, `false`, `true`, `0`, `-0`, `0.0`, `0e3`, `1`, `0.1`, `""`, `" "`, `"0"`, `"false"`,
		`[]`, `[0]`, `[null]`, `{}`, `{"a":0}`,
	} {
		var value any
		testkit.Must(t, kjson.UnmarshalCaseSensitivePreserveInts([]byte(text), &value))
		tree, err := jsontree.Parse(text)
		testkit.Must(t, err)
		forProvider := map[string]any{"field": value}
		testkit.Must(t, mergo.Merge(&forProvider, map[string]any{"field": "initial"}))
		loses := reflect.DeepEqual(forProvider["field"], "initial")

		scalarAgrees := true
		switch value := value.(type) {
		case bool:
			scalarAgrees = empty.Scalar(value) == loses
		case float64:
			scalarAgrees = empty.Scalar(value) == loses
		case string:
			scalarAgrees = empty.Scalar(value) == loses
		}
		if empty.JSON(tree) != loses || empty.Decoded(value) != loses || !scalarAgrees {
			t.Errorf("%s: mergo takes it as empty: %t", text, loses)
		}
	}
}
