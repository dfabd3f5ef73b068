package record

import "strings"

// HasEntryIn reports whether a record has an entry inside a block, which the other version may have as a list of one.
func (a *Annotation) HasEntryIn(block string) bool {
	for _, s := range a.records {
		var r Record
		r.read(s.text)
		for _, e := range r.entries {
			if strings.HasPrefix(strings.ReplaceAll(e.Path, "[0]", ""), block+".") {
				return true
			}
		}
	}
	return false
}
