package finding

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/tree/gojson"
)

// Join puts a separator between the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// Message is the problem and the remedy.
func (f Finding) Message() string { return Join("; ", f.Problem, f.Remedy) }

// String is "file:line: subject: path: message".
func (f Finding) String() string { return f.text("") }

// Diagnostic has the severity after the line, as compilers do.
func (f Finding) Diagnostic() string { return f.text(f.Severity) }

func (f Finding) text(severity Severity) string {
	if f.Line > 0 {
		f.File += fmt.Sprint(":", f.Line)
	}
	if f.Subject == "" {
		f.Path = ""
	}
	return Join(": ", f.File, string(severity), f.Subject, f.Path, f.Message())
}

// WriteText prints the findings of one severity, a line each.
func WriteText(w io.Writer, severity Severity, findings List) {
	for _, f := range findings {
		if f.Severity == severity && f.IsError() {
			fmt.Fprintln(w, f)
		} else if f.Severity == severity {
			fmt.Fprintln(w, "warning:", f)
		}
	}
}

// WriteJSON prints {"findings": [...]}, with "error" if the command could not finish.
func WriteJSON(w io.Writer, findings List, failure error) error {
	report := struct {
		Findings List   `json:"findings"`
		Error    string `json:"error,omitempty"`
	}{Findings: append(List{}, findings...)}
	if failure != nil {
		report.Error = failure.Error()
	}
	return gojson.Write(w, report, "  ")
}
