package config

import (
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/strictyaml"
)

// LoadImmutable reads the file of immutable fields, as entries that add them. A kind
// has a list of paths, or else the key immutable beside those of [MayReplace].
func LoadImmutable(file string) (entries []Entry, err error) {
	content, err := document.ReadFile(file)
	if err != nil {
		return nil, err
	}
	err = strictyaml.Read(file, content, func(root strictyaml.Value) {
		root.Pairs(func(kind, fields strictyaml.Value) {
			entry := Entry{Kind: readPattern(kind), Immutable: new(Immutable)}
			keys := entry.Immutable.keys()
			keys["immutable"] = intoPaths(&entry.Immutable.Add)
			if fields.IsMapping() {
				fields.Fields(keys)
			} else {
				keys["immutable"](fields)
			}
			entries = append(entries, entry)
		})
	})
	return entries, err
}

func (m *MayReplace) keys() strictyaml.Keys {
	return strictyaml.Keys{
		"conditional":  intoPaths(&m.Conditional),
		"normalized":   intoPaths(&m.Normalized),
		"undetermined": strictyaml.Into(&m.Undetermined),
	}
}

func readCorrections(v strictyaml.Value) *Immutable {
	said := new(Immutable)
	v.Fields(strictyaml.Keys{
		"add":         intoPaths(&said.Add),
		"exempt":      intoPaths(&said.Exempt),
		"inLists":     intoPaths(&said.InLists),
		"conditional": intoPaths(&said.Conditional),
		"normalized":  intoPaths(&said.Normalized),
	})
	return said
}
