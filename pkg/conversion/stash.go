package conversion

import (
	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Stash saves a field for the way back, because the other version lacks it or
// gives it a type that no step can reach.
type Stash struct {
	Path string `json:"path"`
	// Old and New say which versions have the field.
	Old bool `json:"old,omitempty"`
	New bool `json:"new,omitempty"`
}

// stash has a type for each version that has the field.
type stash [2]*shape.Shape

func (s *Stash) compile(h *hopCompiler) error { return h.atField(s.Path, s.attach) }

// The path stays, and the types show that the other version has no place for the value.
func (*Stash) effect(*step.Trip) {}

func (s *Stash) attach(f *field) error {
	f.stash = new(stash)
	for version, has := range [2]bool{s.Old, s.New} {
		if has && f.types[version] == nil {
			return errNoSuchPath
		}
		if has {
			f.stash[version] = f.types[version]
		}
	}
	return nil
}

func (s *stash) convert(p *pass, value *jsontree.Node) *jsontree.Node {
	source, target := s[p.source], s[p.target]
	restored := p.restore(record.Saved, target)
	if restored != nil && p.restored != nil {
		p.restored[restored] = true
	}
	if source.KeepsNull(value) {
		p.save(record.Saved, value)
	}
	if value.Kind() <= jsontree.Null {
		return restored
	}
	if source == nil || !source.Admits(value) || target != nil && !source.Holds(value) && target.Holds(value) {
		return value // it is odd, or has the target's shape already
	}
	p.save(record.Saved, value)
	return restored
}
