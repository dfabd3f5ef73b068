package declaration

import (
	"cmp"
	"slices"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// Plan is what becomes of one declaration.
type Plan struct {
	Root *Node
	// Edits are in the order of their lines. If a finding is an error, they are only what a person has to do.
	Edits []Edit
	// Found have the lines of the text that was read.
	Found finding.List
	// Resources are the root, or those that it holds as a Composition does, if their type is known.
	Resources map[*Node]*Upgrade
	// Dropped are the names of the fields that a computed value may have, and the new version lacks.
	Dropped []string
	// Open says that what the text computes decides whether the edits are right, so that only rendering can tell.
	Open bool
}

// NewPlan plans the outermost object that has a type. The plan has no edits if there is nothing to do.
func NewPlan(root *Node, m Migration) (*Plan, error) {
	p := &Plan{Root: root, Resources: map[*Node]*Upgrade{}}
	if err := p.findResources(root, m); err != nil {
		return nil, err
	}
	isBehind := false
	for _, u := range p.Resources {
		isBehind = isBehind || u.IsBehind()
	}
	if !isBehind && root.Text("kind") != "Composition" { // its steps may have code
		return p, nil
	}
	p.planResources(root, nil)
	if err := p.planLiterals(m); err != nil {
		return nil, err
	}
	slices.SortStableFunc(p.Edits, func(a, b Edit) int { return cmp.Compare(a.Node.Line, b.Node.Line) })
	return p, nil
}

// findResources leaves out references, which have a type too.
func (p *Plan) findResources(n *Node, m Migration) (err error) {
	if t, isTyped := n.Type(); isTyped && (n == p.Root || n.Name == "base" || n.Name == "manifest") {
		u, err := m.Upgrade(t)
		if err != nil {
			return err
		}
		if u != nil {
			p.Resources[n] = u
		} else if n == p.Root && t.Kind != "Composition" && t.Kind != "Object" {
			return nil
		}
	}
	for i := 0; i < len(n.Children) && err == nil; i++ {
		err = p.findResources(n.Children[i], m)
	}
	return err
}

func (p *Plan) planResources(n *Node, at fieldpath.Path) {
	if u := p.Resources[n]; u.IsBehind() {
		s := &structure{Plan: p, Upgrade: u, at: at, places: map[string][]*placed{}}
		s.plan(n)
		return
	}
	for i, child := range n.Children {
		path := at.Child(child.Name)
		if n.Form == List {
			path = at.Item(i)
		}
		p.Open = p.Open || mayPoint(child, path)
		p.planResources(child, path)
	}
}

// mayPoint reports whether a node may give steps, programs, patches or their paths that the text does not show.
func mayPoint(n *Node, path fieldpath.Path) bool {
	isOneOf := func(names ...string) func(fieldpath.Segment) bool {
		return func(s fieldpath.Segment) bool { return s.IsItem() && names[0] == "" || slices.Contains(names, s.Name) }
	}
	isValue := slices.ContainsFunc(path, isOneOf("metadata", "base", "manifest", "transforms", "providerConfigRef"))
	points := isOneOf("", "toFieldPath", "fromFieldPath", "fieldPath", "template", "source", "patches", "patchSets",
		"readinessChecks", "connectionDetails", "references", "resources", "pipeline", "input")
	return !isValue && n.Form <= Spread && len(path) > 1 && points(path[len(path)-1])
}

// IsRefused reports whether the declaration must stay as it is.
func (p *Plan) IsRefused() bool { return slices.ContainsFunc(p.Found, finding.Finding.IsError) }

// Refuse says why the declaration stays as it is. The format's last semicolon starts the remedy, if it has one.
func (p *Plan) Refuse(n *Node, format string, args ...any) {
	p.report(n, finding.HeldBack.Atf(finding.Place{}, "it stays as it is, since "+format, args...))
}

// RefuseIfOpen is for a plan that rendering has not proven.
func (p *Plan) RefuseIfOpen() {
	if p.Open && !p.IsRefused() {
		p.Refuse(p.Root, "what it computes decides whether the edits are right, and no rendering has shown that")
	}
}

// Report adds a finding about an object that the declaration has made, at the line of its path.
func (p *Plan) Report(f finding.Finding) {
	n := p.Root.Named("apiVersion")[0]
	path, _ := fieldpath.Parse(f.Path) // nil stands for the whole object
	for at := p.Root; len(path) > 0 && len(at.Children) > 0; path = path[1:] {
		next := at.Named(path[0].Name)
		if len(next) == 0 {
			break
		}
		at = next[min(path[0].Index, len(next)-1)]
		n = at
	}
	p.report(n, f)
}

func (p *Plan) report(n *Node, f finding.Finding) {
	t, _ := p.Root.Type()
	f.Place = finding.Place{Line: n.Line, Kind: t.Name(), Path: f.Path}
	if f.Path != "" {
		f.Subject = finding.Join(" ", t.Kind, p.Root.Text("metadata", "name"))
	}
	if !slices.Contains(p.Found, f) {
		p.Found = append(p.Found, f)
	}
}

// Listing returns the finding that lists the edits of a declaration that stays. The offset is added to each line.
func (p *Plan) Listing(what string, offset int) finding.Finding {
	return p.listing(p.Root, p.Edits, what, offset)
}

// Listings is like Listing, with a finding for each old resource. It has the edits from there to the next one.
func (p *Plan) Listings(what string, offset int) (found finding.List) {
	var old []*Node
	p.Root.Walk(func(n *Node) bool {
		if p.Resources[n].IsBehind() {
			old = append(old, n)
		}
		return true
	})
	if old == nil {
		old = []*Node{p.Root}
	}
	rest := p.Edits
	for i, n := range old {
		end := 0
		for end < len(rest) && (i == len(old)-1 || rest[end].Node.Line < old[i+1].Line) {
			end++
		}
		if end > 0 {
			found, rest = append(found, p.listing(n, rest[:end], what, offset)), rest[end:]
		}
	}
	return found
}

func (p *Plan) listing(n *Node, edits []Edit, what string, offset int) finding.Finding {
	t, _ := n.Type()
	at := finding.Place{Line: n.Named("apiVersion")[0].Line + offset, Kind: t.Name()}
	problem := "names " + t.Version + " of " + t.Name()
	if !p.Resources[n].IsBehind() {
		problem = "has an old version in its " + t.Kind
	}
	return finding.OldMention.At(at, problem+", in "+what+" that convgen cannot rewrite", Steps(edits, offset))
}
