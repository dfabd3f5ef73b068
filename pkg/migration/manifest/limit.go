package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Editing a document takes a kilobyte or two for each value, and more the deeper that is.
// These keep it to a few hundred megabytes. etcd takes no object of more than 1.5 MiB.
const (
	mostFileSize     = 128 << 20
	mostDocumentSize = 4 << 20
	mostValues       = 100_000
	mostDepth        = 100
	largeList        = 64 << 10
	mostListDepth    = 3
	// mostSearchedSize parts source code from data.
	mostSearchedSize = 8 << 20
)

var tooLong = fmt.Sprintf("is larger than %d MiB", mostDocumentSize>>20)

// read returns nil for a file that is broken, or that need not be searched.
func (s *source) read() (text *rewrite.Text, err error) {
	switch {
	case s.err != nil || s.role == skipped || s.role == searched && s.size > mostSearchedSize:
		return nil, s.err
	case !s.isStream:
		s.Before, err = document.ReadFile(s.Path)
	}
	switch {
	case err != nil && s.role == searched && s.size == 0: // a link that leads nowhere
		return nil, nil //nolint:nilerr // it has no text
	case err != nil:
		return nil, err
	case s.role == searched && isBinary(s.Before):
		return nil, nil
	}
	return rewrite.Decode(s.Path, s.Before)
}

// refuseLarge returns the error for a file that is over the limit, unless it has nothing of the catalog's.
func (r *run) refuseLarge(text *rewrite.Text) error {
	if !r.hasGroup(text.Content, "") {
		return nil
	}
	return fmt.Errorf("%s: it is larger than %d MiB, the most that migrate reads; split it",
		text.Name, mostFileSize>>20)
}

// hasGroup reports whether a text has a group of the catalog with something after it.
func (r *run) hasGroup(text, suffix string) bool {
	for group := range r.kindsByGroup {
		if strings.Contains(text, group+suffix) {
			return true
		}
	}
	return false
}

// isBinary is Git's test, but lets UTF-16 through.
func isBinary(content []byte) bool {
	isUTF16 := bytes.HasPrefix(content, []byte{0xff, 0xfe}) || bytes.HasPrefix(content, []byte{0xfe, 0xff})
	return !isUTF16 && bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0
}

var jsonStart = regexp.MustCompile(`^\s*\{\s*"`)

// isTooLongToParse lets JSON through, which is cheap to parse and may be many documents.
func isTooLongToParse(part string) bool {
	return len(part) > mostDocumentSize && !jsonStart.MatchString(part) && !json.Valid([]byte(part))
}

// excessOf says which limit a document's JSON is over, or returns "".
func excessOf(json string) string {
	if len(json) > mostDocumentSize {
		return tooLong
	}
	values, depth := 1, 0
	for i := 0; i < len(json) && depth <= mostDepth; i++ {
		switch json[i] {
		case '"':
			for i++; json[i] != '"'; i++ {
				if json[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth, values = depth+1, values+1+depth/10
		case '}', ']':
			depth--
		case ',':
			values += 1 + depth/10
		}
	}
	switch {
	case depth > mostDepth:
		return fmt.Sprintf("is nested more than %d deep", mostDepth)
	case values > mostValues:
		return fmt.Sprintf("has more than %d values, each counted again for every ten levels of its depth", mostValues)
	}
	return ""
}

// passOver takes a document that is over a limit. It is a finding if there may be something to edit or
// validate in it, as there may if its value is nil. Any other is searched, like a small one.
func (r *run) passOver(s *source, line int, text string, value *jsontree.Node, excess string) error {
	if crd.IsDefinition(value) || !r.hasGroup(text, "") {
		return nil
	}
	if value != nil && !r.mayEdit(value, 0) || !r.hasGroup(text, "/v") && !r.hasGroup(text, `\/v`) {
		return r.searchPart(s, text, line)
	}
	f := finding.NotEditable.Atf(finding.Place{File: s.Path, Line: line}, "this document %s, so it is neither "+
		"migrated nor checked; split it, or use convgen convert", excess)
	if r.Namespace != "" { // other objects may refer to these
		s.err = fmt.Errorf("%s:%d: %s", s.Path, line, f.Message())
	} else {
		s.found = append(s.found, f)
	}
	return nil
}

// mayEdit reports whether a value is a resource of the catalog, or of a kind that may hold one.
func (r *run) mayEdit(value *jsontree.Node, depth int) bool {
	if isEncrypted(value) || depth > mostDepth {
		return false
	}
	for _, item := range document.ListItems(value).Items() {
		if r.mayEdit(item, depth+1) {
			return true
		}
	}
	return r.kindsByGroup[resource.TypeOf(value).Group] != nil || isComposition(value) || isKubernetesObject(value)
}

var (
	blockMappingStart = regexp.MustCompile(`^(?:\s*\n|[ \t]*#.*\n)*["']?\w`)
	typeField         = regexp.MustCompile(`^["']?(apiVersion|kind)["']?\s*:`)
)

// typeIn returns only the apiVersion and kind of YAML that is too long to parse.
// It returns nil for a List, and if the lines do not show them.
func typeIn(text string) *jsontree.Node {
	if !blockMappingStart.MatchString(text) {
		return nil
	}
	fields := ""
	for line := range strings.Lines(text) {
		if line[0] != ' ' && typeField.MatchString(line) {
			fields += line
		}
	}
	if fields == "" {
		return jsontree.NewObject()
	}
	values := valuesOf(document.Parse("", []byte(fields)))
	if len(values) != 1 || strings.HasSuffix(values[0].Get("kind").Text(), "List") {
		return nil
	}
	for _, member := range values[0].Members() {
		if member.Text() == "" {
			return nil
		}
	}
	return values[0]
}
