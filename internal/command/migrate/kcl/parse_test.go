package kcl

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/mention"
	"github.com/convgen/convgen/internal/support/xslices"
)

var programs = flag.String("programs", "", "a folder of valid KCL, all of which must parse")

func read(text string) *Package {
	return Read([]File{{"main.k", text}}, "", mention.NewCatalog(map[string][]string{"demo.convgen.dev": {"DB"}}))
}

const everything = `"""A docstring with {apiVersion = "a/v1", kind = "InString", spec = {}}."""
import regex
import ..shared.labels as labels
type Size = "small" | "large" | 1 | -1
@deprecated(version="1")
schema Disk[unit: str = "Gi"](Base) for Sized:
    mixin [
        AMixin
    ]
    [key: ...str]: any
    "quoted-name"?: {str:[int | str]}
    $type: Size = "small"
    if unit == "Gi":
        size = 1Gi
    check:
        size > 0 if size, "it is empty"
        all k in keys { k not in ["a"] }
rule Named:
    name is not None, "it has no name"
_f: (int, str) -> bool = lambda a: int, b = {} -> {str:} {
    _c = _d = a ** -2 // 0x1F
    if a: _c += 1.5e-3
    elif b:
        _c |= {a[0] += [1]}
    else:
        assert not a, r'\'${'
    {k: v for k, v in b if k if v}
}
_g: Disk {size = 2}
_h = filter k, v in _g?.items?["a"][1::2] {
    v
} + \
    [*_i, if _j: 1
     else: 2] as [int]
_k = "# no comment ${_g["size"]: #json} \${kept}" # {apiVersion = "a/v1", kind = "InComment", spec = {}}
_l = '''
"${_k}" '
'''
_m = {apiVersion = "a/v1", "kind": 'Real', spec.a = _f(1, b={})}
`

func TestParse(t *testing.T) {
	for _, text := range []string{everything, strings.ReplaceAll(everything, "\n", "\r\n")} {
		p := read(text)
		if err := p.files[0].err; err != nil {
			t.Fatalf("line %d: %v", p.line(err.at), err)
		}
		kinds := xslices.Map(p.Declarations(), func(n *declaration.Node) string { return n.Text("kind") })
		if len(kinds) != 1 || kinds[0] != "Real" || len(p.files[0].comments) != 1 {
			t.Errorf("it has the kinds %v, and %d comments", kinds, len(p.files[0].comments))
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		`a = "b`: "a string has no end", "a = {b = 1": "} is expected",
		"a = [1 2]":  "a comma or a new line is expected",
		"a = 1 \\ 2": "a backslash does not end its line", `a = "${b c}"`: "} is expected",
		"a = `":                            "the character ` is not expected",
		"a = " + strings.Repeat("[", 1000): "less nesting is expected",
	} {
		if err := read(text).Err(); err == nil || err.Error() != want {
			t.Errorf("%.20s: %v, not %s", text, err, want)
		}
	}
}

// Each part of a program is a wrong one, or by chance another.
func TestParseNeverPanics(t *testing.T) {
	parsed := 0
	for at := range len(everything) {
		for _, text := range []string{everything[:at], everything[at:], everything[:at] + everything[at+1:]} {
			if p := read(text); p.Declarations() != nil {
				parsed++
			}
		}
	}
	if parsed == 0 {
		t.Error("none has a declaration")
	}
}

func TestParseRealPrograms(t *testing.T) {
	if *programs == "" {
		t.Skip("-programs names no folder")
	}
	err := filepath.WalkDir(*programs, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".k" || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(path)
		p := read(string(text))
		if p.Declarations(); p.Err() != nil {
			t.Errorf("%s:%d: %v", path, p.line(p.files[0].err.at), p.Err())
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
