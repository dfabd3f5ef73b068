// Package gotemplating rewrites the templates of function-go-templating: what they declare, and what they
// read of composed resources. It proves a rewrite by rendering it as the function does.
package gotemplating

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/command/migrate/gotemplate"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Program is one of the texts that a step joins to a template. They share their variables and named templates.
type Program struct {
	*whole
	index int
}

// whole is a step's texts, read as one.
type whole struct {
	Input
	texts    []string
	template *gotemplate.Template
	// text has a separator between the texts, which start on firstLines.
	text         string
	firstLines   []int
	declarations [][]*declaration.Node

	// reads are those of text. All of a step's programs observe the same, so they are followed once.
	reads *reads
	// followed is text with them rewritten.
	followed []string
}

// separator is a document marker, as between the function's texts, that no text has.
const separator = "--- # \uE000\n"

// Read returns a program for each text. It fails where the function could not parse them.
func Read(input Input, texts []string) ([]*Program, error) {
	w := &whole{Input: input, texts: texts, declarations: make([][]*declaration.Node, len(texts))}
	lines, line := slices.Clone(texts), 1
	for i, text := range texts {
		if !strings.HasSuffix(text, "\n") {
			lines[i] += newlineOf(text)
		}
		w.firstLines, line = append(w.firstLines, line), line+strings.Count(lines[i], "\n")+1
	}
	w.text = strings.Join(lines, separator)
	var err error
	if w.template, err = gotemplate.Read(w.text, gotemplate.Options{Left: w.Left, Right: w.Right}); err != nil {
		return nil, err
	}
	for _, root := range xslices.Filter(w.template.Declarations(), isComposed) {
		index, _ := w.locate(root.Line)
		w.declarations[index] = append(w.declarations[index], root)
		root.Walk(func(n *declaration.Node) bool {
			n.Line -= w.firstLines[index] - 1
			return true
		})
	}
	programs := make([]*Program, len(texts))
	for i := range programs {
		programs[i] = &Program{w, i}
	}
	return programs, nil
}

func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// locate takes a line of the whole.
func (w *whole) locate(line int) (index, own int) {
	index, _ = slices.BinarySearch(w.firstLines, line+1)
	return index - 1, line - w.firstLines[index-1] + 1
}

// split returns the texts of a whole, each with the end that it had.
func (w *whole) split(text string) []string {
	texts := strings.Split(text, separator)
	for i := range min(len(texts), len(w.texts)) {
		if !strings.HasSuffix(w.texts[i], "\n") {
			texts[i] = strings.TrimSuffix(texts[i], newlineOf(w.texts[i]))
		}
	}
	return texts
}

// isComposed leaves out the composite's status, which must keep the version that the Composition names.
func isComposed(root *declaration.Node) bool {
	hasAnnotations := func(n *declaration.Node) bool {
		return n.Form != declaration.Object || n.Named("") != nil || slices.ContainsFunc(n.Named("annotations"),
			func(a *declaration.Node) bool {
				return a.Named(nameKey) != nil || a.Named("") != nil || a.Children == nil
			})
	}
	return root.Named("spec") != nil || slices.ContainsFunc(root.Named("metadata"), hasAnnotations)
}

// Declarations returns the resources that it composes.
func (p *Program) Declarations() []*declaration.Node { return p.declarations[p.index] }

var setsName = regexp.MustCompile(`^[-\s(]*(?:setResourceNameAnnotation\s+"([^"\\]+)"|"([^"\\]+)"\s*\|\s*` +
	`setResourceNameAnnotation)[\s)]*(?:\|\s*n?indent\s+\d+\s*)?-?$`)

// NameOf reads the annotation, or the call that makes it.
func (p *Program) NameOf(root *declaration.Node) string {
	var names []string
	for _, metadata := range root.Named("metadata") {
		for _, annotations := range metadata.Named("annotations") {
			for _, n := range annotations.Children {
				switch {
				case n.Name == nameKey && n.Form == declaration.Scalar:
					names = append(names, n.Literal.Text())
				case n.Name == nameKey:
					names = append(names, "")
				case n.Form == declaration.Spread && strings.Contains(p.template.Source(n), "setResourceName"):
					action := strings.TrimSuffix(strings.TrimPrefix(p.template.Source(n), p.Left), p.Right)
					match := append(setsName.FindStringSubmatch(action), "", "", "")
					names = append(names, cmp.Or(match[1], match[2]))
				}
			}
		}
	}
	if names = xslices.Unique(names); len(names) == 1 {
		return names[0]
	}
	return ""
}

// Rewrite edits the declarations first, and then the reads in what that gives.
func (p *Program) Rewrite(plans []*declaration.Plan, observed declaration.Observed) (string, finding.List) {
	if p.reads == nil {
		p.reads = p.follow(p.text, observed)
		p.followed = p.split(p.reads.rewritten())
	}
	texts, found := p.followed, p.own(p.reads.found)
	if len(plans) > 0 {
		text := p.template.Edit(plans)
		if len(p.reads.edits) > 0 {
			again := p.follow(text, observed)
			if text = again.rewritten(); p.reads.found == nil && again.found != nil {
				plans[0].Refuse(plans[0].Root, "convgen cannot follow what the rewritten template reads")
			}
		}
		texts = p.split(text)
	}
	if len(texts) != len(p.texts) {
		at := finding.Place{Line: 1}
		return p.texts[p.index], append(found, finding.HeldBack.At(at, "it stays as it is, since convgen cannot "+
			"tell where this template ends", "migrate it by hand"))
	}
	return texts[p.index], found
}

// IsRendered says that a proof follows the rewrite.
func (p *Program) IsRendered() {}

// Reads lists what Rewrite does to its reads, for a person to do.
func (p *Program) Reads() finding.List { return p.own(p.reads.listing()) }

// own returns those of the whole's findings that are in this text, with its lines.
func (p *Program) own(all finding.List) (found finding.List) {
	for _, f := range all {
		if index, line := p.locate(f.Line); index == p.index {
			f.Line = line
			found = append(found, f)
		}
	}
	return found
}
