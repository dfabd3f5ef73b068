package config

import (
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/strictyaml"
)

// Accept says that a finding of diff is meant.
type Accept struct {
	At   document.Position
	Code string
	Kind Pattern
	// Version is "" for any. Path is "" for a finding that has none.
	Version, Path string
	Reason        string
}

// Severity makes the findings of one code errors or warnings.
type Severity struct {
	At      document.Position
	Code    string
	IsError bool
}

func readAccept(v strictyaml.Value) Accept {
	accept := Accept{At: v.Position()}
	v.Fields(strictyaml.Keys{
		"code":    strictyaml.Into(&accept.Code),
		"kind":    func(v strictyaml.Value) { accept.Kind = readPattern(v) },
		"version": strictyaml.Into(&accept.Version),
		"path":    intoPath(&accept.Path),
		"reason": func(v strictyaml.Value) {
			accept.Reason = strings.TrimSpace(v.Text())
			if strings.Trim(accept.Reason, ". ") == "" {
				v.Fail("the reason is empty; say why this is meant")
			}
		},
	}, "code", "kind", "reason")
	return accept
}

func readSeverities(v strictyaml.Value) (all []Severity) {
	v.Pairs(func(code, value strictyaml.Value) {
		severity := value.Text()
		if severity != "error" && severity != "warning" {
			value.Fail("%q is no severity; use error or warning", severity)
		}
		all = append(all, Severity{code.Position(), code.Text(), severity == "error"})
	})
	return all
}
