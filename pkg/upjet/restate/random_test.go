package restate

import (
	"math/rand/v2"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/tree/shape"
)

// A function that compares with 0 or "" counts as one that only copies, so the objects must have those.
func TestAFieldWithLimitsGetsTheEmptyValueIfItIsValid(t *testing.T) {
	for _, c := range []struct {
		shape.Type
		props apiextensionsv1.JSONSchemaProps
		empty any
		valid bool
	}{
		{shape.Int, apiextensionsv1.JSONSchemaProps{Minimum: new(0.0)}, int64(0), true},
		{shape.Int, apiextensionsv1.JSONSchemaProps{Minimum: new(1.0)}, int64(0), false},
		{shape.String, apiextensionsv1.JSONSchemaProps{MaxLength: new(int64(9))}, "", true},
		{shape.String, apiextensionsv1.JSONSchemaProps{Pattern: "^a*$"}, "", true},
		{shape.String, apiextensionsv1.JSONSchemaProps{Pattern: "^a+$"}, "", false},
	} {
		m, seen := &maker{Rand: rand.New(rand.NewPCG(1, 1)), oddity: 0.6}, false
		for range 50 {
			seen = seen || m.scalar(place{Node: &schema.Node{Type: c.Type, Props: &c.props}}) == c.empty
		}
		if seen != c.valid {
			t.Errorf("%s: the empty value was made: %t", encode(c.props), seen)
		}
	}
}
