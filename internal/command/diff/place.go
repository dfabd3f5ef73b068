package diff

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/migration"
)

// locator finds the lines of changes in the CRDs' files. It keeps one file and
// one definition, since changes come sorted by CRD.
type locator struct {
	paths   []string
	sources map[string]finding.Place
	// xrds has the name under which a file holds a claim.
	xrds map[string]string

	file  string
	text  string
	parts []document.Part

	name       string
	definition *yaml.Node
	offset     int
}

// newLocator cannot fail: the caller has read these CRDs, and a change is worth
// reporting without its line.
func newLocator(crdPaths []string) *locator {
	l := &locator{paths: crdPaths, sources: map[string]finding.Place{}, xrds: map[string]string{}}
	crds, _ := crd.Load(crdPaths...)
	for _, c := range crds {
		l.sources[c.Name] = finding.Place{File: c.File, Line: c.Line, Kind: c.KindName()}
		if c.InXRD {
			l.xrds[c.Name] = c.XRD
		}
	}
	return l
}

// place has no file for a CRD that is gone.
func (l *locator) place(c migration.ReleaseChange) finding.Place {
	name, _, _ := strings.Cut(c.CRD, " ") // a condensed change names several
	at, known := l.sources[name]
	at.Kind, at.Subject, at.Path = cmp.Or(c.Kind, at.Kind), heading(c.Change), c.Path
	if !known {
		return at
	}
	l.open(cmp.Or(l.xrds[name], name), at)
	if l.definition != nil {
		at.Line = l.offset + lineOf(l.definition, c.Change)
	}
	return at
}

func (l *locator) open(name string, at finding.Place) {
	if l.name == name {
		return
	}
	if l.file != at.File {
		content, _ := crd.ReadFile(at.File, l.paths)
		l.text, _ = document.Text(at.File, content)
		l.file, l.parts = at.File, document.Split(l.text)
	}
	l.name, l.definition = name, nil
	for _, part := range slices.Backward(l.parts) {
		if part.Line <= at.Line {
			var root yaml.Node
			if yaml.Unmarshal([]byte(l.text[part.Start:part.End]), &root) == nil && len(root.Content) > 0 {
				l.definition, l.offset = definitionIn(root.Content[0], name), part.Line-1
			}
			return
		}
	}
}

func definitionIn(root *yaml.Node, name string) *yaml.Node {
	candidates := []*yaml.Node{root}
	if items := valueAt(root, "items"); items != nil {
		candidates = items.Content
	} else if root.Kind == yaml.SequenceNode {
		candidates = root.Content
	}
	return named(candidates, name, "metadata", "name")
}

func named(candidates []*yaml.Node, name string, path ...string) *yaml.Node {
	return xslices.Find(candidates, func(candidate *yaml.Node) bool {
		found := valueAt(candidate, path...)
		return found != nil && found.Value == name
	})
}

// lineOf prefers the newer version, which is what a pull request shows. A field
// that is gone from both gets the line of the nearest block around it.
func lineOf(definition *yaml.Node, c migration.Change) int {
	path, _ := fieldpath.Parse(c.Path)
	nearest := 0
	if versions := valueAt(definition, "spec", "versions"); versions != nil {
		for _, name := range []string{c.To, c.From} {
			version := named(versions.Content, name, "name")
			if version == nil {
				continue
			}
			schema := valueAt(version, "schema", "openAPIV3Schema")
			line, whole := follow(schema, path, valueAt(version, "name").Line, schemaField)
			if whole {
				return line
			}
			nearest = cmp.Or(nearest, line)
		}
	}
	if c.From != "" || c.To != "" {
		path = fieldpath.Of("spec", "versions")
	}
	own, _ := follow(definition, path, valueAt(definition, "metadata", "name").Line, member)
	return cmp.Or(nearest, own)
}

type lookup func(node *yaml.Node, name string) (key, value *yaml.Node)

// follow returns the line of the last name that it finds, and whether it found all.
func follow(node *yaml.Node, path fieldpath.Path, line int, step lookup) (int, bool) {
	for _, segment := range path {
		if segment.Kind != fieldpath.Field {
			continue
		}
		key, value := step(node, segment.Name)
		if key == nil {
			return line, false
		}
		node, line = value, key.Line
	}
	return line, true
}

// schemaField looks through lists and maps.
func schemaField(schema *yaml.Node, name string) (key, value *yaml.Node) {
	for schema != nil && valueAt(schema, "properties") == nil {
		schema = cmp.Or(valueAt(schema, "items"), valueAt(schema, "additionalProperties"))
	}
	return member(valueAt(schema, "properties"), name)
}

func member(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil, nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == name {
			return pair[0], cmp.Or(pair[1].Alias, pair[1])
		}
	}
	return nil, nil
}

func valueAt(node *yaml.Node, path ...string) *yaml.Node {
	for _, name := range path {
		_, node = member(node, name)
	}
	return node
}
