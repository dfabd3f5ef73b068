package declaration

import (
	"slices"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// planLiterals migrates samples as manifests. What the edits of structure do not explain is a literal to change:
// the apiVersion, a mapped value, a default to write out, a patch's path.
func (p *Plan) planLiterals(m Migration) error {
	samples := p.samples()
	edits := make([][]Edit, len(samples))
	for i, s := range samples {
		result, found, err := m.Migrate(s.Manifest)
		if err != nil {
			return err
		}
		for _, f := range found {
			if path, _ := fieldpath.Parse(f.Path); f.Code != finding.NotValidated { // nil stands for the whole object
				p.report(s.nearest(path), f)
			}
		}
		if !slices.ContainsFunc(found, finding.Finding.IsError) {
			edits[i] = s.editsFor(result)
		}
	}
	if p.IsRefused() { // a person still needs the version
		edits = [][]Edit{p.versionEdits()}
		samples = samples[:1]
	}
	for _, e := range slices.Concat(edits...) {
		for i, s := range samples {
			if s.has(e.Node) && !slices.ContainsFunc(edits[i], e.equals) && !p.IsRefused() {
				p.Refuse(e.Node, "it is right to %s only under some conditions", e)
			}
		}
		if !slices.ContainsFunc(p.Edits, e.equals) {
			p.Edits = append(p.Edits, e)
		}
	}
	return nil
}

func (p *Plan) versionEdits() (edits []Edit) {
	p.Root.Walk(func(n *Node) bool {
		if u := p.Resources[n]; u.IsBehind() {
			edits = append(edits, Edit{
				Op: Set, Node: n.Named("apiVersion")[0], Path: fieldpath.Of("apiVersion"),
				Value: jsontree.NewString(u.To.Group + "/" + u.To.Version),
			})
		}
		return true
	})
	return edits
}

func (e Edit) equals(other Edit) bool {
	return e.Op == other.Op && e.Node == other.Node && slices.Equal(e.Names, other.Names) &&
		jsontree.Equal(e.Value, other.Value)
}

// comparison holds a sample's nodes against what it migrates to.
type comparison struct {
	*sample
	result *jsontree.Node
	// known has the paths in the result that nodes give, and the blocks around them.
	known map[string]bool
	edits []Edit
}

func (s *sample) editsFor(result *jsontree.Node) []Edit {
	c := &comparison{sample: s, result: result, known: map[string]bool{}}
	for _, n := range s.nodes {
		for end := range n.to {
			c.known[n.to[:end+1].String()] = true
		}
	}
	var whole *sampled
	for _, n := range s.nodes {
		if whole != nil && len(n.from) > len(whole.from) && n.from.StartsWith(whole.from) {
			continue
		}
		whole = nil
		if isDone := c.compare(n); isDone {
			whole = &n
		}
	}
	return c.withRenames()
}

// compare reports whether a node's content needs no look.
func (c *comparison) compare(n sampled) (isDone bool) {
	old, next := n.from.In(c.Value), n.to.In(c.result)
	edit := Edit{Op: Set, Node: n.Node, Path: n.from, To: n.to, Value: next}
	isPlanned := n.unwraps ||
		slices.ContainsFunc(c.Edits, func(e Edit) bool { return e.Node == n.Node && e.Op == Remove })
	switch {
	case old == nil || old.Kind() == jsontree.Null:
		return true
	case isPlanned || next == nil && old.Kind() >= jsontree.Array && len(n.Children) > 0 && !n.isLiteral():
		return false
	case next == nil && c.anyArrives(n):
		return false
	case next == nil && old.Kind() == jsontree.Object && old.Len() == 0:
		return true
	case next == nil:
		edit.Op = Remove
	case old.Kind() == jsontree.Object && next.Kind() == jsontree.Object:
		c.addFields(n, next)
		return false
	case old.Kind() == jsontree.Array && next.Kind() == jsontree.Array && old.Len() == next.Len():
		return false
	case jsontree.Equal(old, next):
		return true
	}
	if n.Form > Scalar && !n.isLiteral() || edit.Op == Remove && n.Name == "" {
		c.Refuse(n.Node, "it would have to %s, which is not a plain field here", edit)
	} else {
		c.edits = append(c.edits, edit)
	}
	return true
}

// anyArrives reports whether the result has anything that was in a block.
func (c *comparison) anyArrives(block sampled) bool {
	return slices.ContainsFunc(c.nodes, func(n sampled) bool {
		return len(n.from) > len(block.from) && n.from.StartsWith(block.from) && n.to.In(c.result) != nil
	})
}

// addFields adds those of a block that no node gives. Only one of the nodes that make up the block gets them.
func (c *comparison) addFields(n sampled, block *jsontree.Node) {
	for name, value := range block.Members() {
		if path := n.to.Child(name).String(); !c.known[path] {
			c.known[path] = true
			c.edits = append(c.edits,
				Edit{Op: Add, Node: n.Node, Path: n.from, To: n.to, Names: []string{name}, Value: value})
		}
	}
}

// withRenames has a block's one new field take the place of its one old field, and so its conditions and comments.
func (c *comparison) withRenames() (edits []Edit) {
	for _, e := range c.edits {
		isRemoval := func(o Edit) bool { return o.Op == Remove && slices.Contains(e.Node.Children, o.Node) }
		isAddition := func(other Edit) bool { return other.Op == Add && other.Node == e.Node }
		removed := xslices.Filter(c.edits, isRemoval)
		if e.Op != Add || len(removed) != 1 || len(xslices.Filter(c.edits, isAddition)) != 1 {
			continue
		}
		c.edits = slices.DeleteFunc(slices.Clone(c.edits), func(o Edit) bool { return isRemoval(o) || isAddition(o) })
		old, to := removed[0], e.To.Child(e.Names[0])
		edits = append(edits, Edit{Op: Rename, Node: old.Node, Path: old.Path, To: to, Names: e.Names},
			Edit{Op: Set, Node: old.Node, Path: old.Path, To: to, Value: e.Value})
	}
	return append(edits, c.edits...)
}
