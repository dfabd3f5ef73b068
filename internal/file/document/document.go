// Package document reads Kubernetes objects from files as people save them:
// YAML or JSON, several to a file, in Lists, with LF or CRLF, a byte order
// mark, UTF-16 or gzip. It reads YAML as kubectl does.
package document

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Position is a place in a file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf returns an error that starts with the position.
func (p Position) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// Document is one value of a file.
type Document struct {
	Position
	JSON string
}

// Value parses the document anew, so the caller may change the result.
func (d Document) Value() *jsontree.Node {
	value, _ := jsontree.Parse(d.JSON) // documents hold only valid JSON
	return value
}

// Load reads a file's documents.
func Load(path string) ([]Document, error) {
	content, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, content)
}

// LoadAll reads the documents of files and folders in order. The path - is stdin.
func LoadAll(paths []string, stdin io.Reader) ([]Document, error) {
	var documents []Document
	for _, path := range paths {
		files, load := []string{"stdin"}, func(name string) ([]Document, error) {
			content, err := ReadAll(name, stdin)
			if err != nil {
				return nil, err
			}
			return Parse(name, content)
		}
		if path != "-" {
			named, err := Files(path)
			if err != nil {
				return nil, err
			}
			files, load = named, Load
		}
		found, err := parallel.Map(files, load)
		if err != nil {
			return nil, err
		}
		documents = append(documents, slices.Concat(found...)...)
	}
	return documents, nil
}

// Parse returns the documents that are not empty.
func Parse(name string, content []byte) ([]Document, error) {
	text, err := Text(name, content)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkEncoding(name, text), checkLineEnds(name, text)); err != nil {
		return nil, err
	}
	var documents []Document
	room := aliasAllowance + aliasFactor*len(text)
	for _, part := range Split(text) {
		at := Position{name, part.Line}
		found, err := parsePart(at, text[part.Start:part.End])
		if err != nil {
			return nil, err
		}
		for _, d := range found {
			room -= len(d.JSON)
		}
		if room < 0 {
			return nil, at.Errorf("the file's aliases make too much text by here; use fewer of them, or split the file")
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

func checkEncoding(name, text string) error {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return nil
	}
	at := Position{name, 1}
	for line := range strings.Lines(text) {
		if !utf8.ValidString(line) || strings.IndexByte(line, 0) >= 0 {
			break
		}
		at.Line++
	}
	return at.Errorf("this is not UTF-8 text; save the file as UTF-8")
}

var loneCR = regexp.MustCompile(`\r[^\r\n]`)

// checkLineEnds refuses a CR alone. YAML ends a line there and convgen does not, so a comment would hide what follows.
func checkLineEnds(name, text string) error {
	found := loneCR.FindStringIndex(text)
	if found == nil {
		return nil
	}
	at := Position{name, 1 + strings.Count(text[:found[0]], "\n")}
	return at.Errorf("a line ends with CR alone; save the file with LF or CRLF line ends")
}

func parsePart(at Position, text string) ([]Document, error) {
	skipped := 0
	for line := range strings.Lines(text) {
		if content := strings.TrimSpace(line); len(content) > 0 && content[0] != '#' {
			break
		}
		skipped, at.Line = skipped+len(line), at.Line+1
	}
	text = text[skipped:]
	if len(text) == 0 {
		return nil, nil
	}
	if first := strings.TrimSpace(text)[0]; first == '{' || first == '[' {
		// YAML's flow style starts the same way.
		if documents, err := parseJSON(at, text); err == nil || len(documents) > 0 {
			return documents, err
		}
	}
	if converted, ok := fromBlockYAML(text); ok {
		return []Document{{at, converted}}, nil
	}
	converted, err := fromYAML([]byte(text))
	if err != nil {
		return nil, YAMLError(at, err)
	}
	if converted == "null" {
		return nil, nil
	}
	return []Document{{at, converted}}, nil
}

// parseJSON reads values one after another, and keeps their numbers' digits.
// Comments may stand between them.
func parseJSON(at Position, text string) (documents []Document, err error) {
	for len(text) > 0 {
		length := len(text) - len(strings.TrimLeft(text, " \t\r\n"))
		switch {
		case length > 0:
		case text[0] == '#':
			comment, _, _ := strings.Cut(text, "\n")
			length = len(comment)
		default:
			var value json.RawMessage
			if err := json.NewDecoder(strings.NewReader(text)).Decode(&value); err != nil {
				return documents, at.Errorf("invalid JSON: %w; fix the value that starts here", err)
			}
			documents, length = append(documents, Document{at, string(value)}), len(value)
		}
		at.Line, text = at.Line+strings.Count(text[:length], "\n"), text[length:]
	}
	return documents, nil
}

var yamlLine = regexp.MustCompile(`(?s)^(?:yaml: )?(?:unmarshal errors:\s+)?(?:line (\d+): )?(.*)$`)

// YAMLError gives a YAML parser's error the file's line. at is where its text began.
func YAMLError(at Position, err error) error {
	match := yamlLine.FindStringSubmatch(err.Error())
	if line, err := strconv.Atoi(match[1]); err == nil {
		at.Line += line - 1
	}
	reason, _, _ := strings.Cut(match[2], "\n")
	return at.Errorf("invalid YAML: %s; fix the file near this line", reason)
}

// Objects returns the documents with each List replaced by its items.
func Objects(documents []Document) []Document {
	var objects []Document
	for _, d := range documents {
		items := ListItems(d.Value())
		if items == nil {
			objects = append(objects, d)
		}
		for _, item := range items.Items() {
			objects = append(objects, Objects([]Document{{d.Position, item.String()}})...)
		}
	}
	return objects
}

// ListItems returns the items of a List or a bare array, and nil for anything else.
func ListItems(root *jsontree.Node) *jsontree.Node {
	if strings.HasSuffix(root.Get("kind").Text(), "List") {
		root = root.Get("items")
	}
	if root.Kind() != jsontree.Array {
		return nil
	}
	return root
}
