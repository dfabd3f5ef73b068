package storage

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
)

func TestWhetherASchemaFitsInAnother(t *testing.T) {
	const (
		block = "{type: object, properties: {a: {type: string}}}"
		wider = "{type: object, maxProperties: 2, properties: {a: {type: string}, b: {type: string}}}"
		free  = "{type: object, x-kubernetes-preserve-unknown-fields: true}"
		table = "{type: object, additionalProperties: {type: string}}"
	)
	list := func(item string) string { return "{type: array, items: " + item + "}" }
	for _, c := range []struct {
		from, to string
		want     bool
	}{
		{block, wider, true},
		{wider, block, false},
		{list(block), list(wider), true},
		{list(wider), list(block), false},
		{list(block), block, false},
		{block, free, true},
		{free, free, true},
		{free, block, false},
		{block, table, true},
		{table, block, false},
		{free, table, false},
	} {
		var from, to schemaProps
		testkit.Must(t, yaml.Unmarshal([]byte(c.from), &from))
		testkit.Must(t, yaml.Unmarshal([]byte(c.to), &to))
		if got := fitsIn(&from, &to); got != c.want {
			t.Errorf("%s in %s: got %v", c.from, c.to, got)
		}
	}
}
