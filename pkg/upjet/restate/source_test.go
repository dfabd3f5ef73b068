package restate

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/format/verdict"
	"github.com/convgen/convgen/internal/testkit"
)

func TestOnlyAFunctionThatCopiesIsBeyondDoubt(t *testing.T) {
	const helpers = "package p\nfunc plain(a T) T { return a }\nfunc picky(a T) bool { return a == rare }\n"
	for body, want := range map[string]string{
		`if len(a.List) > 0 && a.List[0].X != nil { b.X = a.List[0].X }`:     "",
		`for i := range a.List { b.List[i].X = ptr.To(plain(a.List[i].X)) }`: "",
		`for k, v := range a.Tags { b.Tags[k] = v }`:                         "",
		`b.X = ptr.To(strconv.Itoa(int(*a.X)))`:                              "",
		`if *a.X == "rare" { b.X = nil }`:                                    "f.go:5",
		`if *a.X == *a.Y { b.X = nil }`:                                      "f.go:5",
		`if len(*a.X) > 63 { b.X = nil }`:                                    "f.go:5",
		`switch *a.X { case rare: b.X = nil }`:                               "f.go:5",
		`b.X = strings.TrimPrefix(a.X, "arn:")`:                              "f.go:5",
		`b.X = min(a.X, 1e15)`:                                               "f.go:5",
		`b.X = a.X % 1e18`:                                                   "f.go:5",
		`b.X &= mask`:                                                        "f.go:5",
		`b.X = a.Tags["Name"]`:                                               "f.go:5",
		`for k := range a.Tags { if reserved[k] { b.X = nil } }`:             "f.go:5",
		`if a.DeletionTimestamp != nil { b.X = nil }`:                        "f.go:5",
		`captured(a, b)`:                                                     "f.go:5",
		`plain := strings.ToLower; b.X = plain(a.X)`:                         "f.go:5",
		`if picky(a.X) { b.X = nil }`:                                        "helpers.go:3",
	} {
		dir := t.TempDir()
		testkit.Write(t, dir, "helpers.go", helpers)
		testkit.Write(t, dir, "other.go", "//go:build other\npackage p\nfunc picky(a T) bool { return true }\n")
		text := "package p\r\nfunc configure() {\r\nother(picky(1))\r\nadd(func(a, b T) {\r\n" + body + "\r\n})\r\n}\r\n"
		got := doubtAbout(verdict.Place{File: testkit.Write(t, dir, "f.go", text), Line: 4})
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: the doubt is %q", body, got)
		}
	}
	testkit.Contains(t, doubtAbout(verdict.Place{}), "its source cannot be found")
}
