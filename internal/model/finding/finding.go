// Package finding holds what commands report: one type, its codes, and its printers.
package finding

import (
	"context"
	"fmt"
	"strings"
)

// Severity says whether a finding makes a command exit 1.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is something that a person has to see to. No literal can set its fields: it is made from its [Code].
type Finding struct{ fields }

type fields struct {
	Code     Code     `json:"code"`
	Severity Severity `json:"severity"`
	Place
	Problem string `json:"problem"`
	Remedy  string `json:"remedy,omitempty"`
	// Holds is the Kind.group whose version cannot go because of it, if the place is in another kind.
	Holds string `json:"-"`
}

// Place is where a finding is. Any part may be unknown.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Kind is Kind.group, and Name an object's, after any namespace and a slash.
	Kind string `json:"kind,omitempty"`
	Name string `json:"name,omitempty"`
	// Subject is what text calls the place, before the path. Without one, text shows no path either.
	Subject string `json:"subject,omitempty"`
	Path    string `json:"path,omitempty"`
}

// At returns a finding whose severity is Error.
func (c Code) At(place Place, problem, remedy string) Finding {
	return Finding{fields{Code: c, Severity: Error, Place: place, Problem: problem, Remedy: remedy}}
}

// Atf is At for a message in which the remedy, if any, follows the last semicolon.
func (c Code) Atf(place Place, format string, args ...any) Finding {
	message := fmt.Sprintf(format, args...)
	if at := strings.LastIndex(message, "; "); at >= 0 && at+2 < len(message) {
		return c.At(place, message[:at], message[at+2:])
	}
	return c.At(place, message, "")
}

// AsWarning returns the finding with the severity Warning.
func (f Finding) AsWarning() Finding {
	f.Severity = Warning
	return f
}

// IsError reports whether the finding makes a command exit 1.
func (f Finding) IsError() bool { return f.Severity == Error }

// List takes findings out of pkg/, whose exports cannot name this package. A result
// embeds it under an unexported alias, so it must have no exported method.
type List []Finding

func (l List) list() List { return l }

// Of returns the List that a result embeds.
func Of(result interface{ list() List }) List { return result.list() }

type listKey struct{}

// WithList makes [Record] add to a list. It is for a result that can gain no field.
func WithList(ctx context.Context, list *List) context.Context {
	return context.WithValue(ctx, listKey{}, list)
}

// Record adds findings to the context's list, if it has one.
func Record(ctx context.Context, findings List) {
	if list, ok := ctx.Value(listKey{}).(*List); ok {
		*list = append(*list, findings...)
	}
}
