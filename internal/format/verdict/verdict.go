// Package verdict is what package restate, inside a provider's module, hands to convgen init.
package verdict

import "encoding/json"

// Verdict says whether rules can take the place of one kind's converters, which go or stay together.
type Verdict struct {
	// Kind is Kind.group, and Place its CRD's.
	Kind string `json:"kind"`
	Place
	// Versions are those that the converters serve, the oldest first.
	Versions   []string    `json:"versions"`
	Converters []Converter `json:"converters"`
	// Compared counts the conversions that upjet made, and Refused those that it failed.
	Compared int `json:"compared"`
	Refused  int `json:"refused"`
	// Entries are to be added to the config's kinds.
	Entries []json.RawMessage `json:"entries,omitempty"`
	// Hooked says that the kind's rules, with the entries, name the hook that stands for its converters.
	Hooked bool `json:"hooked,omitempty"`
	// Kept is nil if the converters can be deleted.
	Kept *Kept `json:"kept,omitempty"`
}

// Place is a line of a file.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Converter has the constructor of one of upjet's, or else the place of the provider's own code, if that is known.
type Converter struct {
	Constructor string `json:"constructor,omitempty"`
	Place
}

// Kept says why a kind's converters stay.
type Kept struct {
	// Cause is the converter to look at, or nil.
	Cause   *Converter `json:"cause,omitempty"`
	Problem string     `json:"problem"`
	Remedy  string     `json:"remedy"`
	// Differs says that an object converts otherwise with convgen.
	Differs bool `json:"differs,omitempty"`
	// Unguarded says that no hook stops commands from converting by the maintainer's rules.
	Unguarded bool `json:"unguarded,omitempty"`
}
