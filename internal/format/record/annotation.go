package record

import (
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	// Key is the annotation's name.
	Key = "convgen.dev/preserved"
	// UpjetKey is where upjet's own conversions save fields.
	UpjetKey = "internal.upjet.crossplane.io/field-conversions"
	// ExternalNameKey is Crossplane's annotation for a resource's name in the cloud.
	ExternalNameKey = "crossplane.io/external-name"
	// ExternalNamePath is its path in a record.
	ExternalNamePath = `metadata.annotations["` + ExternalNameKey + `"]`

	formatKey, format = "v", "1"
	compressedKey     = "gzip"
	arrow             = ">"
)

// Annotation is the records of an object: at most one for each pair of
// versions. The zero value has none.
type Annotation struct {
	records []stored
}

// stored is a record that no hop has opened, so it passes through whole.
type stored struct {
	from, to string
	text     string
}

// Parse reads an annotation. Users can write it, so what does not parse is ignored.
func Parse(text string) Annotation {
	annotation, compressed := parse(text)
	if compressed != "" {
		annotation, _ = parse(decompress(compressed))
	}
	return annotation
}

// IsCompressed reports whether [Parse] would expand an annotation.
func IsCompressed(text string) bool {
	_, compressed := parse(text)
	return compressed != ""
}

func parse(text string) (annotation Annotation, compressed string) {
	if text == "" || !jsontree.Valid(text) {
		return Annotation{}, ""
	}
	known := false
	for key, value := range jsontree.Pairs(text) {
		from, to, isRecord := strings.Cut(key, arrow)
		switch {
		case key == formatKey:
			known = value == format
		case key == compressedKey:
			compressed = strings.Trim(value, `"`)
		case isRecord && value[0] == '{':
			annotation.records = append(annotation.records, stored{from, to, value})
		}
	}
	if !known {
		return Annotation{}, ""
	}
	return annotation, compressed
}

// Consume removes the pair's record for a hop between the versions. If the
// opposite hop wrote it, Consume reads it into incoming and reports true.
func (a *Annotation) Consume(from, to string, incoming *Record) (found bool) {
	a.records = slices.DeleteFunc(a.records, func(s stored) bool {
		opposite := s.from == to && s.to == from
		if opposite && !found {
			incoming.read(s.text)
			found = true
		}
		return opposite || s.from == from && s.to == to
	})
	return found
}

// Adopt removes the records that hops from a version wrote, apart from those to the
// excepted versions. It adds the entries that incoming lacks, unless that is nil, and
// reports whether there was a record.
func (a *Annotation) Adopt(from string, except []string, incoming *Record) (found bool) {
	a.records = slices.DeleteFunc(a.records, func(s stored) bool {
		if s.from != from || slices.Contains(except, s.to) {
			return false
		}
		if incoming != nil {
			var r Record
			r.read(s.text)
			isKnown := func(e Entry) bool { return incoming.findIn(e.Via, e.Mark, []byte(e.Path)) >= 0 }
			incoming.Reset(slices.Concat(incoming.entries, slices.DeleteFunc(r.entries, isKnown)))
		}
		found = true
		return true
	})
	return found
}

// Has reports whether a hop from a version to one of some others has left a record.
func (a *Annotation) Has(from string, to []string) bool {
	return slices.ContainsFunc(a.records, func(s stored) bool { return s.from == from && slices.Contains(to, s.to) })
}

// Len counts the records.
func (a *Annotation) Len() int { return len(a.records) }

// FormerExternalNames returns what the external name was before the conversions that left the records.
func (a *Annotation) FormerExternalNames() (names []string) {
	for _, s := range a.records {
		var r Record
		r.read(s.text)
		if was := r.Peek(Was, []byte(ExternalNamePath)); was.Text() != "" {
			names = append(names, was.Text())
		}
	}
	return names
}

// Leave adds the record of a hop.
func (a *Annotation) Leave(from, to string, outgoing *Record) {
	var buffer [256]byte
	a.records = append(a.records, stored{from, to, string(outgoing.append(buffer[:0]))})
}

func (a *Annotation) plain() string {
	if len(a.records) == 0 {
		return ""
	}
	slices.SortStableFunc(a.records, func(x, y stored) int {
		return strings.Compare(x.from+arrow+x.to, y.from+arrow+y.to)
	})
	var buffer [512]byte
	out := append(buffer[:0], `{"`+formatKey+`":`+format...)
	for _, s := range a.records {
		out = jsontree.AppendQuoted(append(out, ','), s.from+arrow+s.to)
		out = append(append(slices.Grow(out, len(s.text)+2), ':'), s.text...)
	}
	return string(append(out, '}'))
}

// Retire removes the records that name a version. It returns their entries, and
// whether there was any such record, since an empty one counts too.
func (a *Annotation) Retire(version string) (entries []Entry, found bool) {
	a.records = slices.DeleteFunc(a.records, func(s stored) bool {
		if s.from != version && s.to != version {
			return false
		}
		var r Record
		r.read(s.text)
		entries, found = append(entries, r.entries...), true
		return true
	})
	return entries, found
}
