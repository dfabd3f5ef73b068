package initialize

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
)

const directivePrefix = "//go:generate "

// pipeline is the file whose go:generate lines run upjet.
type pipeline struct {
	file       *source
	directives []directive
	// generator is the command that runs upjet. upjet and controllerGen are the lines of both.
	generator            *goPackage
	upjet, controllerGen directive
	// crds and header are paths from the provider's root. header may be "".
	crds, header string
}

// directive is a go:generate line, without its prefix and its end.
type directive struct {
	start int
	text  string
	words []word
}

func (d directive) end() int { return d.start + len(d.text) }

func directivesOf(s *source) (found []directive) {
	at := 0
	for line := range strings.Lines(s.text) {
		if text, ok := strings.CutPrefix(strings.TrimRight(line, "\r\n"), directivePrefix); ok {
			found = append(found, directive{at + len(directivePrefix), text, directiveWords(text)})
		}
		at += len(line)
	}
	return found
}

var (
	crdsOption   = regexp.MustCompile(`\boutput:(?:crd:)?(?:artifacts:config|dir)=([^\s,"']+)`)
	headerOption = regexp.MustCompile(`\bheaderFile=\\?["']?([^\s,"'\\]+)`)
)

func (p *provider) findPipeline() *pipeline {
	place := finding.Place{File: p.module.source.path, Line: 1}
	for _, name := range p.filesWith(directivePrefix) {
		if path.Ext(name) != ".go" {
			continue
		}
		s := p.open(name)
		if s == nil {
			continue
		}
		steps := &pipeline{file: s, directives: directivesOf(s)}
		for i, d := range steps.directives {
			if steps.generator = p.generatorIn(d, path.Dir(name)); steps.generator != nil {
				steps.upjet = d
				return p.completePipeline(steps, steps.directives[i+1:])
			}
		}
		if path.Base(name) == "generate.go" && len(steps.directives) > 0 {
			place = s.placeAt(steps.directives[0].start)
		}
	}
	p.byHand(place, "no go:generate line under this folder runs upjet's generator with go run",
		"run init in the provider's root, or make the edits of docs/init.md#by-hand")
	return nil
}

// generatorIn returns the provider's package that a line runs, if that is upjet's generator.
func (p *provider) generatorIn(d directive, from string) *goPackage {
	if !slices.ContainsFunc(d.words, func(w word) bool { return w.text == "run" }) {
		return nil
	}
	for _, w := range d.words {
		folder := p.folderOf(w.text)
		if folder == "" && strings.Contains(w.text, "/") {
			folder = path.Join(from, w.text)
		}
		if path.Ext(folder) == ".go" {
			folder = path.Dir(folder)
		}
		if folder == "" || isUnder(folder, apisFolder) {
			continue
		}
		if pkg := p.load(folder); len(pkg.files) > 0 && pkg.files[0].syntax.Name.Name == "main" &&
			(path.Base(folder) == "generator" || pkg.uses(named(upjetModule+"/pkg/pipeline", "Run"))) {
			return pkg
		}
	}
	return nil
}

func (p *provider) completePipeline(steps *pipeline, later []directive) *pipeline {
	for _, d := range later {
		if !strings.Contains(d.text, "controller-gen") {
			continue
		}
		if steps.controllerGen.text == "" {
			steps.controllerGen = d
		}
		if match := crdsOption.FindStringSubmatch(d.text); match != nil && strings.Contains(d.text, " crd") {
			steps.crds = steps.fromRoot(match[1])
		}
		if match := headerOption.FindStringSubmatch(d.text); match != nil && exists(steps.fromRoot(match[1])) {
			steps.header = steps.fromRoot(match[1])
		}
	}
	if steps.crds == "" || strings.Contains(steps.crds, "$") {
		p.byHand(steps.file.placeAt(steps.upjet.start), "no later line runs controller-gen with a folder for the CRDs",
			"run it from this file, or make the edits of docs/init.md#by-hand")
		return nil
	}
	return steps
}

// fromRoot takes a path as the go:generate lines have it.
func (s *pipeline) fromRoot(name string) string { return path.Join(path.Dir(s.file.path), name) }

// toRoot is the way from the file's folder to the provider's root.
func (s *pipeline) toRoot() string {
	return path.Join(".", strings.Repeat("../", strings.Count(s.file.path, "/")))
}

// goCommand runs in the provider's root, so that paths are the same here, in CI and in a shell.
func (s *pipeline) goCommand(arguments string) string {
	if root := s.toRoot(); root != "." {
		arguments = "-C " + root + " " + arguments
	}
	return directivePrefix + "go " + arguments + "\n"
}

func (s *pipeline) mentions(pattern string) bool {
	return slices.ContainsFunc(s.directives, func(d directive) bool {
		return regexp.MustCompile(pattern).MatchString(d.text)
	})
}

// runs reports whether a line has this command of convgen's.
func (s *pipeline) runs(command string) bool { return s.mentions(`convgen(@\S+)? ` + command + `\b`) }

func (s *pipeline) addBefore(d directive, comment, lines string) {
	s.file.insert(s.file.aboveComment(d.start), "// "+comment+"\n"+lines+"\n")
}

func (s *pipeline) addLast(comment, lines string) {
	last := s.directives[len(s.directives)-1]
	s.file.insert(last.end(), "\n\n// "+comment+"\n"+strings.TrimSuffix(lines, "\n"))
}

func (s *pipeline) crdsFlag() string {
	if s.crds == "package/crds" {
		return ""
	}
	return " --crds " + s.crds
}

func (s *pipeline) generateCommand() string {
	command := "tool convgen generate" + s.crdsFlag() + " --apis " + apisFolder
	if s.header != "" {
		command += " --header-file " + s.header
	}
	return command + " --stamp --immutable " + immutableFile
}

// addConvgen puts prune after the provider's own edits to the types, and generate after those to the CRDs.
func (s *pipeline) addConvgen() {
	if !s.runs("prune") {
		s.addBefore(s.controllerGen, "Take the fields that the lock names out of initProvider.",
			s.goCommand("tool convgen prune --apis "+apisFolder+" --lock "+lockFile+" --immutable "+immutableFile))
	}
	if !s.runs("generate") {
		s.addLast("Conversions and their tests, the immutable fields, and what the CRDs need of both.",
			s.goCommand(s.generateCommand()))
	}
}
