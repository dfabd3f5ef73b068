package document

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// ToYAML writes a value in kubectl's style. Keys keep their order, and numbers their digits.
//
// The library is slow, and keeps all that it has written at a hundred times the size. So it gets only
// the entries whose text may need quotes or several lines. Tests hold that the bytes are the library's.
func ToYAML(value *jsontree.Node) ([]byte, error) {
	var w yamlWriter
	w.block(value, "")
	return w.Bytes(), w.err
}

type yamlWriter struct {
	bytes.Buffer
	err error
}

func (w *yamlWriter) block(value *jsontree.Node, indent string) {
	if value.Len() == 0 {
		w.askLibrary(value, indent)
	}
	for name, member := range value.Members() {
		switch word := bareWord(member); {
		case !isPlain(name) || len(name) > longestSimpleKey || word == "" && member.Len() == 0:
			pair := jsontree.NewObject()
			pair.Set(name, member)
			w.askLibrary(pair, indent)
		case word != "":
			w.line(indent, name, ": ", word, "\n")
		case member.Kind() == jsontree.Array:
			w.line(indent, name, ":\n")
			w.block(member, indent)
		default:
			w.line(indent, name, ":\n")
			w.block(member, indent+"  ")
		}
	}
	for _, item := range value.Items() {
		switch word := bareWord(item); {
		case word != "":
			w.line(indent, "- ", word, "\n")
		case item.Len() == 0:
			w.askLibrary(jsontree.NewArray(item), indent)
		default:
			w.line(indent, "- ")
			w.block(item, indent+"  ")
		}
	}
}

// line does not indent an empty line, nor what follows an item's dash.
func (w *yamlWriter) line(indent string, parts ...string) {
	if bytes.HasSuffix(w.Bytes(), []byte("\n")) && parts[0] != "\n" {
		w.WriteString(indent)
	}
	for _, part := range parts {
		w.WriteString(part)
	}
}

func (w *yamlWriter) askLibrary(value *jsontree.Node, indent string) {
	var text bytes.Buffer
	w.err = cmp.Or(w.err, encode(&text, YAMLNode(value, yamlString)))
	for line := range strings.Lines(text.String()) {
		w.line(indent, line)
	}
}

// bareWord returns a value that needs neither quotes nor lines of its own, and "" for any other.
func bareWord(value *jsontree.Node) string {
	switch text := value.Text(); {
	case isPlain(text):
		return text
	case value.Kind() == jsontree.String || value.Len() > 0:
		return ""
	}
	return value.Canonical()
}

// longestSimpleKey is the most that the library writes without a question mark.
const longestSimpleKey = 128

// isPlain is true only for text that surely needs no quotes.
func isPlain(text string) bool {
	isOdd := func(r rune) bool { return r < ' ' || r > '~' || r == '#' }
	return startsWithLetter(text) && !MayNotBeText(text) && !strings.ContainsFunc(text, isOdd) &&
		!strings.Contains(text, ": ") && !strings.HasSuffix(text, ":") && !strings.HasSuffix(text, " ")
}

func startsWithLetter(text string) bool { return text != "" && unicode.IsLetter(rune(text[0])) }

func encode(out *bytes.Buffer, node *yaml.Node) error {
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	return errors.Join(encoder.Encode(node), encoder.Close())
}

// YAMLNode returns the library's tree for a value. spell makes the nodes of keys and strings.
func YAMLNode(value *jsontree.Node, spell func(string) *yaml.Node) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch value.Kind() {
	case jsontree.Object:
		node.Kind = yaml.MappingNode
		for name, member := range value.Members() {
			node.Content = append(node.Content, spell(name), YAMLNode(member, spell))
		}
	case jsontree.Array:
		node.Kind = yaml.SequenceNode
		for _, item := range value.Items() {
			node.Content = append(node.Content, YAMLNode(item, spell))
		}
	case jsontree.String:
		node = spell(value.Text())
	default:
		node.Value = value.String()
	}
	return node
}

// yamlString leaves it to the encoder to quote what would not be read as text.
func yamlString(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	// It misses the merge key and what only YAML 1.1 reads otherwise, and mangles some blocks that start with space.
	if text == "<<" || startsWithLetter(text) && MayNotBeText(text) || base60.MatchString(text) ||
		strings.TrimLeft(text, " \t\r\n") != text || strings.ContainsAny(text, "\u0085\u2028\u2029") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

var base60 = regexp.MustCompile(`^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$`)
