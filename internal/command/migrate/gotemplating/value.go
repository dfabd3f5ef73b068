package gotemplating

import (
	"slices"
	"text/template/parse"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// form says what is known of a value without running the template.
type form int

const (
	// unknown may be anything but a composed resource or a part of one.
	unknown form = iota
	// scalar has no fields. It may be nil.
	scalar
	// request is the function's, or a part of it that has composed resources or is in one.
	request
	// made is a dict or a list that the template makes.
	made
)

// value is one thing that an expression may give.
type value struct {
	form form
	// path is a request's, where desired counts as observed. For a literal it is the one segment that it selects.
	path fieldpath.Path
	// fields are a made one's by their keys, and others its items, or the fields whose keys are computed.
	fields []*field
	others values
	// merged are the dicts whose fields it gets.
	merged values
	isList bool
}

type field struct {
	name string
	values
}

// values are all that an expression may give.
type values []*value

var (
	anything  = values{{form: unknown}}
	anyScalar = values{{form: scalar}}
)

func union(all ...values) (joined values) {
	for _, each := range all {
		for _, v := range each {
			if !slices.Contains(joined, v) {
				joined = append(joined, v)
			}
		}
	}
	return joined
}

// heap has the values of one template. They only grow, so going through it again and again comes to an end.
type heap struct {
	atPath map[pathKey]*value
	madeAt map[parse.Node]*value
	hasNew bool
}

type pathKey struct {
	form form
	path string
}

func (h *heap) at(f form, path fieldpath.Path) values {
	key := pathKey{f, path.String()}
	if h.atPath[key] == nil {
		h.atPath[key] = &value{form: f, path: path}
	}
	return values{h.atPath[key]}
}

// madeBy returns the one value that stands for all that a call makes, or that a variable holds in its others.
func (h *heap) madeBy(n parse.Node) *value {
	if h.madeAt[n] == nil {
		h.madeAt[n] = &value{form: made}
	}
	return h.madeAt[n]
}

func (h *heap) add(to *values, more values) {
	for _, v := range more {
		if !slices.Contains(*to, v) {
			*to, h.hasNew = append(*to, v), true
		}
	}
}

func (h *heap) set(dict *value, keys, content values) {
	for _, key := range keys {
		name := key.segment().Name
		at := slices.IndexFunc(dict.fields, func(f *field) bool { return f.name == name })
		switch {
		case name == "":
			h.add(&dict.others, content)
		case at < 0:
			dict.fields = append(dict.fields, &field{name: name})
			h.add(&dict.fields[len(dict.fields)-1].values, content)
		default:
			h.add(&dict.fields[at].values, content)
		}
	}
}

// segment returns what a value selects as a key, which is every one unless it is a literal.
func (v *value) segment() fieldpath.Segment {
	if v.form == scalar && v.path != nil {
		return v.path[0]
	}
	return fieldpath.EveryKey
}

// content returns what a made value has itself at a segment.
func (v *value) content(at fieldpath.Segment) values {
	all := v.others
	for _, f := range v.fields {
		if at == fieldpath.EveryKey || at.Name == f.name {
			all = union(all, f.values)
		}
	}
	return all
}

// reach returns values with all that inner gives for them, and for those in turn.
func (all values) reach(inner func(*value) values) values {
	for i := 0; i < len(all); i++ {
		if more := inner(all[i]); more != nil {
			all = union(all, more)
		}
	}
	return all
}
