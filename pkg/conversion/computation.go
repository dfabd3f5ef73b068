package conversion

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// computation makes any pair of functions on a block's fields lossless. It also computes
// the way back, and saves each field that this gets wrong, with a digest of the results.
type computation struct {
	names    [2][]string
	types    [2][]*shape.Shape
	function function
	// unknown are the other side's names that a block can hold as unknown fields, which are not the step's.
	unknown [2][]string
	// amend, if set, changes the results of edited values by those that were saved. Otherwise an edit ends these.
	amend func(was, results []*jsontree.Node)
	// track, if set, keeps what a pruned object would no longer tell about the results.
	track func(p *pass, given, results []*jsontree.Node)
}

// A function reads a block of one version, and sets the other version's fields in
// results. It changes nothing else. It returns false if it could not carry all that it read.
type function func(call call, results []*jsontree.Node) (carried bool)

// call is what a function reads.
type call struct {
	source side
	block  *jsontree.Node
	// values are the block's fields that the step replaces. A null is absent.
	values []*jsontree.Node
	// types are those of the results.
	types []*shape.Shape
	spent *uint64
	// mirror asks for each field that the values may have come from; see [pass].
	mirror bool
	// isPruned says that only the results' paths count.
	isPruned bool
}

func (c *computation) run(p *pass, block *jsontree.Node) {
	names, next := c.names[p.source], c.names[p.target]
	given := make([]*jsontree.Node, len(names))
	for i, name := range names {
		value, types := block.Member(name), c.types[p.source][i]
		if value != nil && !types.Holds(value) {
			return // it is odd, or has the target's type already
		}
		if value.Kind() != jsontree.Null || types.Nullable {
			given[i] = value
		}
	}
	results, carried := c.apply(p, block, p.source)
	if c.track != nil {
		c.track(p, given, results)
	}
	c.saveUnknown(p, block)
	switch gave := p.take(record.Gave); {
	case gave == nil:
	case gave.Text() == digestOf(given):
		c.restore(p, results)
	case c.amend != nil:
		was := slices.Clone(results)
		c.restore(p, was)
		c.amend(was, results)
	}
	for _, name := range names {
		if !slices.Contains(next, name) {
			block.Set(name, nil)
		}
	}
	for i, name := range next {
		if results[i] != nil || slices.Contains(names, name) {
			block.Set(name, results[i])
		}
	}
	c.restoreUnknown(p, block)
	back, _ := c.apply(p, block, p.target)
	if c.save(p, given, back) {
		p.save(record.Gave, jsontree.NewString(digestOf(results)))
		if !carried {
			p.note(record.Failed)
		}
	}
}

// apply returns values that fit their fields, spelled as the API server would store them.
func (c *computation) apply(p *pass, block *jsontree.Node, source side) ([]*jsontree.Node, bool) {
	names, types := c.names[source], c.types[1-source]
	results, values := make([]*jsontree.Node, len(types)), make([]*jsontree.Node, len(names))
	if len(names) == 1 && len(types) == 1 && types[0].Nullable && c.types[source][0].KeepsNull(block.Member(names[0])) {
		return append(results[:0], jsontree.NewNull()), true
	}
	for i, name := range names {
		values[i] = block.Get(name)
	}
	mirror, isPruned := p.mirror && source == newer, p.isPruned && source == p.source
	carried := c.function(call{source, block, values, types, &p.spent[source], mirror, isPruned}, results)
	for i, result := range results {
		if result == nil {
			continue
		}
		if result.Kind() != jsontree.String && result.Kind() != jsontree.Bool {
			result, _ = jsontree.Parse(result.Content()) // nil, if it is too deep
		}
		carried = carried && result != nil && types[i].Keeps(result)
		results[i] = types[i].Trim(result)
	}
	return results, carried
}

func (c *computation) restore(p *pass, results []*jsontree.Node) {
	for i, name := range c.names[p.target] {
		outer := p.enter(name)
		was := c.types[p.target][i].Trim(p.take(record.Was))
		if was != nil || p.takeNote(record.Unset) {
			results[i] = was
		}
		p.leave(outer)
	}
}

func (c *computation) save(p *pass, given, back []*jsontree.Node) (saved bool) {
	for i, name := range c.names[p.source] {
		if jsontree.Equal(given[i], back[i]) {
			continue
		}
		outer := p.enter(name)
		if given[i] == nil {
			p.note(record.Unset)
		} else {
			p.save(record.Was, given[i])
		}
		p.leave(outer)
		saved = true
	}
	return saved
}

func (c *computation) saveUnknown(p *pass, block *jsontree.Node) {
	for _, name := range c.unknown[p.source] {
		if value := block.Member(name); value != nil {
			outer := p.enter(name)
			p.save(record.Saved, value)
			p.leave(outer)
			block.Set(name, nil)
		}
	}
}

func (c *computation) restoreUnknown(p *pass, block *jsontree.Node) {
	for _, name := range c.unknown[p.target] {
		outer := p.enter(name)
		if value := p.take(record.Saved); value != nil && anything.Holds(value) {
			block.Set(name, value)
		}
		p.leave(outer)
	}
}

func digestOf(values []*jsontree.Node) string {
	var content strings.Builder
	for _, value := range values {
		content.WriteString(value.Content() + ",")
	}
	return digest(content.String())
}
