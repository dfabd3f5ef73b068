package initialize

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/verdict"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// addRules adds the verdicts' entries to the config, which need not exist.
func addRules(file string, verdicts []verdict.Verdict) error {
	entries := xslices.FlatMap(verdicts, func(v verdict.Verdict) []json.RawMessage { return v.Entries })
	if len(entries) == 0 {
		return nil
	}
	content, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if content, err = withEntries(file, content, entries); err != nil {
		return err
	}
	_, err = fileset.Set{file: content}.Write()
	return err
}

const room = "roomForConvgensEntries"

var roomInBlock = regexp.MustCompile(`(?m)^( *)- +` + room)

// withEntries returns a config with more entries under kinds, which are JSON. Its text and comments stay.
func withEntries(file string, content []byte, entries []json.RawMessage) ([]byte, error) {
	text, err := rewrite.Decode(file, content)
	if err != nil {
		return nil, err
	}
	documents, err := text.Documents()
	if err == nil && len(documents) == 0 {
		text, documents, err = withKinds(text)
	}
	if err != nil {
		return nil, err
	}
	want := documents[0].Value.Clone()
	if want.Get("kinds").Kind() != jsontree.Array {
		want.Set("kinds", jsontree.NewArray())
	}
	// Rewrite would sort a map rule's rows, whose order says which way a value goes down. So it only makes room.
	want.Get("kinds").Push(jsontree.NewString(room))
	rewritten, err := documents[0].Rewrite(want, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; add these to its kinds by hand: %s", file, err, inFlow(entries))
	}
	rewritten = text.Replace(documents, map[*rewrite.Document][]string{documents[0]: {rewritten}})
	if line := roomInBlock.FindStringSubmatch(rewritten); line != nil {
		rewritten = strings.Replace(rewritten, line[0], inBlock(entries, line[1], newlineOf(rewritten)), 1)
	} else {
		rewritten = strings.NewReplacer(`"`+room+`"`, inFlow(entries), room, inFlow(entries)).Replace(rewritten)
	}
	if content, err = text.Encode(rewritten); err != nil {
		return nil, err
	}
	_, err = config.Parse(file, content)
	return content, err
}

func inFlow(entries []json.RawMessage) string {
	return strings.Join(xslices.Map(entries, func(entry json.RawMessage) string { return string(entry) }), ", ")
}

// inBlock writes entries as docs/config.md does, with a line for each rule.
func inBlock(entries []json.RawMessage, indent, newline string) string {
	var lines []string
	for _, text := range entries {
		entry, _ := jsontree.Parse(string(text)) // it was decoded as JSON
		lines = append(lines, "- kind: "+flow(entry.Get("kind")), "  from: "+flow(entry.Get("from")),
			"  to: "+flow(entry.Get("to")), "  rules:")
		for _, rule := range entry.Get("rules").Items() {
			lines = append(lines, "    - "+flowMembers(rule))
		}
	}
	return indent + strings.Join(lines, newline+indent)
}

var plainWord = regexp.MustCompile(`^[a-zA-Z][\w.]*$`)

func flow(value *jsontree.Node) string {
	switch value.Kind() {
	case jsontree.Object:
		return "{" + flowMembers(value) + "}"
	case jsontree.String:
		if word, _ := yaml.Marshal(value.Text()); plainWord.Match(bytes.TrimSpace(word)) { // a string cannot fail
			return value.Text()
		}
		return strconv.Quote(value.Text()) // JSON may have \u0026 for an expression's &
	}
	return string(value.Append(nil))
}

func flowMembers(object *jsontree.Node) string {
	var members []string
	for name, value := range object.Members() {
		members = append(members, flow(jsontree.NewString(name))+": "+flow(value))
	}
	return strings.Join(members, ", ")
}

func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// withKinds gives a file that has only comments, or nothing, a document.
func withKinds(text *rewrite.Text) (*rewrite.Text, []*rewrite.Document, error) {
	content, newline := text.Content, newlineOf(text.Content)
	if content != "" && !strings.HasSuffix(content, "\n") {
		content += newline
	}
	saved, err := text.Encode(content + "kinds:" + newline)
	if err == nil {
		text, err = rewrite.Decode(text.Name, saved)
	}
	if err != nil {
		return nil, nil, err
	}
	documents, err := text.Documents()
	return text, documents, err
}
