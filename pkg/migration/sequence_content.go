package migration

import (
	"cmp"
	"encoding/json"

	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// A value enters and leaves schemaless content by way of a field beside that content.

// contentFor returns the schemaless field that a target is in, now or in the newer version; or nil.
func (s *sequence) contentFor(from, to fieldpath.Path) fieldpath.Path {
	if content := contentOf(s.old, to); content != nil {
		if sameNames(content, from) && !sameNames(content, contentOf(s.next, to)) {
			return nil // the content itself moves, into a block that takes its name
		}
		return content
	}
	// A block that becomes schemaless still has fields here.
	if content := contentOf(s.next, to); content != nil && s.old.At(content) == nil {
		return content
	}
	return nil
}

func (s *sequence) extract(e edit, content fieldpath.Path) error {
	if err := checkInContent(e.from[0], content); err != nil {
		return err
	}
	field := s.freeField(parentOf(content), lastName(e.to[0]))
	out, onward := embedEdit(e.from[0], content), moveEdit(e.rule, field, e.to[0])
	out.to = append(out.to, field)
	s.reportMove(e.from[0], e.to[0])
	s.moves = append(s.moves, route{e.from[0].Names(), field})
	if sameNames(field, e.to[0]) {
		return s.compute(out)
	}
	if err := s.before(onward, func() error { return s.compute(out) }); err != nil {
		return err
	}
	if err := s.moveValue(onward, false); err != nil {
		return cmp.Or(s.checkPlaces(e), err)
	}
	return nil
}

func (s *sequence) embed(e edit, content fieldpath.Path) error {
	if err := checkInContent(e.to[0], content); err != nil {
		return err
	}
	source, _ := s.old.Resolve(e.from[0])
	field := e.from[0].Names()
	s.reportMove(source, e.to[0])
	if !sameNames(parentOf(field), parentOf(content)) || sameNames(field, content) {
		field = s.freeField(parentOf(content), lastName(field), content)
		if err := s.moveValue(moveEdit(e.rule, e.from[0], field), false); err != nil {
			return cmp.Or(s.checkPlaces(e), err)
		}
	}
	if s.old.At(content) == nil {
		next, err := withField(s.old, content, s.next.At(content))
		if err == nil {
			err = s.planVia(next, "add "+content.String(), nil, false)
		}
		if err != nil {
			return err
		}
	}
	in := embedEdit(e.to[0], content)
	in.from = append(in.from, field)
	s.moves = append(s.moves, route{field, e.to[0].Names()})
	return s.compute(in)
}

// checkInContent refuses an index or a wildcard, since no schema says what is a list or a map there.
func checkInContent(path, content fieldpath.Path) error {
	if content[len(content)-1].Kind != fieldpath.Field {
		content = parentOf(content)
	}
	for i, segment := range path {
		if segment.Kind != fieldpath.Field && len(path[:i].Names()) >= len(content) {
			return invalidf("%s is schemaless, so a path in it has only names, unlike %s; use a cel rule", content, path)
		}
	}
	return nil
}

func (s *sequence) reportMove(from, to fieldpath.Path) {
	s.report([]Change{{Path: from.String(), Change: Removed, Step: "move", Detail: "moves to " + to.String()}}, s.moves)
}

func embedEdit(path, content fieldpath.Path) edit {
	inner := jsontree.NewString(path.Names()[len(content):].String())
	step := &config.Step{Name: "embed", Settings: map[string]json.RawMessage{"path": inner.Append(nil)}}
	return edit{rule: &config.Rule{Step: step}, from: []fieldpath.Path{content}, to: []fieldpath.Path{content}}
}
