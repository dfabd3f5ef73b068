// Package record is the codec of the convgen.dev/preserved annotation. Its
// format is stored in users' clusters: marks may be added, and none may change.
package record

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Mark says what an entry means. docs/conversion.md describes each.
type Mark string

// The marks.
const (
	Saved   Mark = "saved"   // a value that the other version has no field for
	Was     Mark = "was"     // a value that the way back would not give
	Gave    Mark = "gave"    // a digest of what that value became, where it cannot be derived
	Surplus Mark = "surplus" // a list's items after the first, or [] for an empty list
	Keyed   Mark = "keyed"   // true: a list key was filled in; false: it was unset
	Items   Mark = "items"   // what tells the items of a list apart

	Unset  Mark = "unset"  // this field was absent, and the way back would set it
	Failed Mark = "failed" // a rule could not carry all of the values that it saved in this block

	Moved     Mark = "moved"     // the value at this path moved
	Lost      Mark = "lost"      // this value lost to the one at its destination
	Displaced Mark = "displaced" // the value that a moved one replaced
	Made      Mark = "made"      // the move made this block's counterpart
	Shared    Mark = "shared"    // that counterpart had values of its own; see [Apply.ExpectsPruning]
	Emptied   Mark = "emptied"   // what remained of a block once its values had left
	Bare      Mark = "bare"      // a block that left with no value in it
	Remade    Mark = "remade"    // the way back made this block, or lengthened this list
	Unmade    Mark = "unmade"    // the way up undid that; for a list, its items before
	Pruned    Mark = "hollow"    // the way back removed this block's empty counterpart
	Kept      Mark = "kept"      // how many levels of a renamed field's path were there before it
	Null      Mark = "null"      // true: a field that moves was null; for a map, the keys that were

	Filled Mark = "filled" // a value that an ID supplied; true for a block that was made for it
	Blank  Mark = "blank"  // that value replaced an empty string
	Orphan Mark = "orphan" // deletionPolicy was Orphan already when the policies were saved
)

// True is the value of an entry that only marks its path.
const True = "true"

// Entry is one fact about one path.
type Entry struct {
	Mark  Mark
	Path  string
	Value string // JSON; "" once taken
	// Via names the part of the hop that the entry belongs to, or is "". Its paths are that part's.
	Via string
}

// viaSeparator stands between a mark and its Via in the annotation.
const viaSeparator = "."

func (e *Entry) key() entryKey { return entryKey{e.Mark, e.Path, e.Via} }

func (e *Entry) section() string {
	if e.Via == "" {
		return string(e.Mark)
	}
	return string(e.Mark) + viaSeparator + e.Via
}

type entryKey struct {
	mark      Mark
	path, via string
}

// Record is what one hop leaves for the opposite one. The zero value is empty.
type Record struct {
	// Via is that of the entries that are added and found.
	Via string

	entries []Entry
	index   map[entryKey]int // only for records too large to search
	// spec and status are the bytes that Add was given for each, and omitted counts what it left out.
	spec, status, omitted int
}

const searchLimit = 12

// Len counts the entries, taken ones included.
func (r *Record) Len() int { return len(r.entries) + r.omitted }

// Put adds an entry. Its value must be valid JSON.
func (r *Record) Put(mark Mark, path, value string) {
	r.entries, r.index = append(r.entries, Entry{mark, path, value, r.Via}), nil
}

// Keep adds another record's entry.
func (r *Record) Keep(entry Entry) { r.entries, r.index = append(r.entries, entry), nil }

// Add is Put for entries without number, each of which repeats its whole path. Once they are more than
// an annotation can hold it only counts them: [Annotation.Encode] then drops all from status, or fails.
func (r *Record) Add(mark Mark, path []byte, value string) {
	size := &r.spec
	if isStatus(string(path[:min(len(path), len("status."))])) {
		size = &r.status
	}
	if *size > expandedLimit {
		r.omitted++
		return
	}
	*size += len(path) + len(value)
	r.Put(mark, string(path), value)
}

// Take returns an entry's value, once. It returns "" if there is none.
func (r *Record) Take(mark Mark, path []byte) string {
	at := r.find(mark, path)
	if at < 0 {
		return ""
	}
	value := r.entries[at].Value
	r.entries[at].Value = ""
	return value
}

// Peek returns an entry's value and leaves the entry. It returns nil if there is none.
func (r *Record) Peek(mark Mark, path []byte) (value *jsontree.Node) {
	if at := r.find(mark, path); at >= 0 {
		value, _ = jsontree.Parse(r.entries[at].Value) // nil, once it was taken
	}
	return value
}

func (r *Record) find(mark Mark, path []byte) int { return r.findIn(r.Via, mark, path) }

func (r *Record) findIn(via string, mark Mark, path []byte) int {
	if len(r.entries) <= searchLimit {
		for i := range r.entries {
			if e := &r.entries[i]; e.Path == string(path) && e.Mark == mark && e.Via == via {
				return i
			}
		}
		return -1
	}
	if r.index == nil {
		r.index = make(map[entryKey]int, len(r.entries))
		for i, e := range r.entries {
			r.index[e.key()] = i
		}
	}
	if at, ok := r.index[entryKey{mark, string(path), via}]; ok {
		return at
	}
	return -1
}

// Remaining returns the entries that were not taken.
func (r *Record) Remaining() []Entry {
	return xslices.Filter(r.entries, func(e Entry) bool { return e.Value != "" })
}

// Reset replaces the entries.
func (r *Record) Reset(entries []Entry) {
	r.entries, r.index = entries, nil
}

// read takes the entries from valid JSON of the form {mark: {path: value}}.
func (r *Record) read(text string) {
	for name, section := range jsontree.Pairs(text) {
		mark, via, _ := strings.Cut(name, viaSeparator)
		for path, value := range jsontree.Pairs(section) {
			r.Keep(Entry{Mark(mark), path, value, via})
		}
	}
}

func (r *Record) append(out []byte) []byte {
	r.index = nil
	slices.SortStableFunc(r.entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Mark, b.Mark), cmp.Compare(a.Via, b.Via), cmp.Compare(a.Path, b.Path))
	})
	size := 0
	for _, e := range r.entries {
		size += len(e.Path) + len(e.Value) + len(`"":,`)
	}
	out = append(slices.Grow(out, size+size/16), '{')
	for i, e := range r.entries {
		if i > 0 {
			out = append(out, ',')
		}
		if i == 0 || e.Mark != r.entries[i-1].Mark || e.Via != r.entries[i-1].Via {
			out = append(jsontree.AppendQuoted(out, e.section()), ":{"...)
		}
		out = append(append(jsontree.AppendQuoted(out, e.Path), ':'), e.Value...)
		if i+1 == len(r.entries) || e.Mark != r.entries[i+1].Mark || e.Via != r.entries[i+1].Via {
			out = append(out, '}')
		}
	}
	return append(out, '}')
}

// Has reports whether any entry has the mark.
func (r *Record) Has(mark Mark) bool {
	return slices.ContainsFunc(r.entries, func(e Entry) bool { return e.Mark == mark && e.Via == r.Via })
}

// Clear removes the entries, and keeps their memory unless it is much.
func (r *Record) Clear() {
	const mostKept = 1 << 16
	if cap(r.entries) > mostKept {
		r.entries = nil
	}
	clear(r.entries)
	*r = Record{entries: r.entries[:0]}
}
