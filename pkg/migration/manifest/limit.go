package manifest

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Editing a document takes a kilobyte or two for each value, and more the deeper that is.
// These keep it to a few hundred megabytes. etcd takes no object of more than 1.5 MiB.
const (
	mostFileSize     = 128 << 20
	mostDocumentSize = 4 << 20
	mostValues       = 100_000
	mostDepth        = 100
	largeList        = 64 << 10
	// mostSearchedSize parts source code from data.
	mostSearchedSize = 8 << 20
)

var tooLong = fmt.Sprintf("is larger than %d MiB", mostDocumentSize>>20)

// read returns nil for a file that is broken, or that need not be searched.
func (s *source) read() (text *rewrite.Text, err error) {
	tooLarge := func() error {
		return fmt.Errorf("%s: it is larger than %d MiB, the most that migrate reads; split it",
			s.Path, mostFileSize>>20)
	}
	switch {
	case s.err != nil || s.role == skipped || s.role == searched && s.size > mostSearchedSize:
		return nil, s.err
	case s.size > mostFileSize:
		return nil, tooLarge()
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
	text, err = rewrite.Decode(s.Path, s.Before)
	if err == nil && len(text.Content) > mostFileSize {
		return nil, tooLarge()
	}
	return text, err
}

// isBinary is Git's test, but lets UTF-16 through.
func isBinary(content []byte) bool {
	isUTF16 := bytes.HasPrefix(content, []byte{0xff, 0xfe}) || bytes.HasPrefix(content, []byte{0xfe, 0xff})
	return !isUTF16 && bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0
}

// partsOf gives each item of a large List its own part, except in a move, which adds and removes items.
func (r *run) partsOf(text *rewrite.Text) []document.Part {
	return xslices.FlatMap(document.Split(text.Content), func(part document.Part) []document.Part {
		if part.End-part.Start > largeList && r.Namespace == "" {
			if items := text.Items(part, mostDocumentSize); items != nil {
				return items
			}
		}
		return []document.Part{part}
	})
}

var jsonStart = regexp.MustCompile(`^\s*\{\s*"`)

// isTooLongToParse lets JSON through, which is cheap to parse and may be many documents.
func isTooLongToParse(part string) bool {
	return len(part) > mostDocumentSize && !jsonStart.MatchString(part)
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

// passOver reports a document that is over a limit, unless it has no apiVersion of the catalog's.
func (r *run) passOver(s *source, line int, text, excess string) {
	for group := range r.kindsByGroup {
		if !strings.Contains(text, group+"/v") && !strings.Contains(text, group+`\/v`) {
			continue
		}
		f := finding.NotEditable.Atf(finding.Place{File: s.Path, Line: line}, "this document %s, so it is neither "+
			"migrated nor checked; split it, or use convgen convert", excess)
		if r.Namespace != "" { // other objects may refer to these
			s.err = fmt.Errorf("%s:%d: %s", s.Path, line, f.Message())
		} else {
			s.found = append(s.found, f)
		}
		return
	}
}
