package conversion

import (
	"encoding/json"
	"fmt"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Map translates a scalar, or the scalars in a list or map, by a table. A value
// that is not in the table is cast. Where several old values have the same new
// one, an object born in the newer version goes down to the first.
type Map struct {
	Path   string      `json:"path"`
	Values []ValuePair `json:"values"`
}

// ValuePair is one row of a table.
type ValuePair struct {
	Old json.RawMessage `json:"old"`
	New json.RawMessage `json:"new"`
}

func (m *Map) effect(t *step.Trip) { t.Rewrite(m.Path) }

func (m *Map) compile(h *hopCompiler) error {
	tables := [2]map[string]string{{}, {}} // by the side that they read
	for _, pair := range m.Values {
		var contents [2]string
		for version, text := range [2]json.RawMessage{pair.Old, pair.New} {
			value, err := jsontree.Parse(string(text))
			if err != nil {
				return fmt.Errorf("%s: %w", m.Path, err)
			}
			contents[version] = value.Content()
		}
		for source, table := range tables {
			if _, taken := table[contents[source]]; !taken {
				table[contents[source]] = contents[1-source]
			}
		}
	}
	return h.translate(m.Path, func(value *jsontree.Node, source side, target *shape.Shape) *jsontree.Node {
		if mapped, ok := tables[source][value.Content()]; ok {
			value, _ = jsontree.Parse(mapped) // it was parsed once already
		}
		return target.Cast(value)
	})
}
