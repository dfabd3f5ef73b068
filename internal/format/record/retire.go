package record

import "slices"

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
