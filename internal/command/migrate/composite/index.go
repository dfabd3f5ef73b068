// Package composite finds the composites that a Composition can be rendered with: a repository's
// examples and claims, and others that it makes from the XRD's schema.
package composite

import (
	"cmp"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	// mostExamples bounds the renderings in a repository that keeps all its claims.
	mostExamples = 20
	// mostSize is more than an API server stores in one object.
	mostSize = 2 << 20
)

// Index reads its files on first use, and keeps only where their objects are. It is safe for concurrent use.
type Index struct {
	contents func() *contents
	// composites has a func() []example for each resource.Type.
	composites sync.Map
	// schemas has a func() *schema.Node for each.
	schemas sync.Map
}

type contents struct {
	// objects and xrds are by Kind.group, which for an XRD is its composite's.
	objects map[string][]Place
	xrds    map[string]Place
	steps   []Step
	// variants are all the XRDs of each composite, since a repository may keep several.
	variants map[string][]Place
}

// Place is where an object is.
type Place struct {
	File        string
	part, index int
}

// Step is one of a Composition's whose code is elsewhere.
type Step struct {
	Composition Place
	// Index is its place in the pipeline.
	Index int
	// Function is the name that it calls, and Folder its input's fileSystem.dirPath, if it has one.
	Function, Folder string
}

// NewIndex takes a function that lists the manifests.
func NewIndex(files func() []string) *Index {
	return &Index{contents: sync.OnceValue(func() *contents {
		c := &contents{objects: map[string][]Place{}, xrds: map[string]Place{}, variants: map[string][]Place{}}
		for _, file := range files() {
			for i, part := range partsOf(file) {
				for j, object := range objectsIn(part) {
					c.add(Place{file, i, j}, object.Value())
				}
			}
		}
		return c
	})}
}

// Steps returns those that have no input, or one that names a folder.
func (x *Index) Steps() []Step { return x.contents().steps }

func (c *contents) add(at Place, object *jsontree.Node) {
	t, spec := resource.TypeOf(object), object.Get("spec")
	switch {
	case t.Group == crd.ManagedGroup && t.Kind == crd.XRDKind:
		name := spec.Get("names").Get("kind").Text() + "." + spec.Get("group").Text()
		c.variants[name] = append(c.variants[name], at)
		c.xrds[name] = cmp.Or(c.xrds[name], at)
	case t.Group == crd.ManagedGroup && t.Kind == "Composition":
		for i, step := range spec.Get("pipeline").Items() {
			input, function := step.Get("input"), step.Get("functionRef").Get("name").Text()
			if folder := input.Get("fileSystem").Get("dirPath").Text(); folder != "" || input == nil {
				c.steps = append(c.steps, Step{at, i, strings.Clone(function), strings.Clone(folder)})
			}
		}
	case len(c.objects[t.Name()]) < mostExamples:
		c.objects[t.Name()] = append(c.objects[t.Name()], at)
	}
}

// Read returns the object, or nil if it is not there.
func (p Place) Read() *jsontree.Node {
	if parts := partsOf(p.File); p.part < len(parts) {
		if objects := objectsIn(parts[p.part]); p.index < len(objects) {
			return objects[p.index].Value()
		}
	}
	return nil
}

// partsOf returns nothing for a file that cannot be read, which is the run's to report if it is one of its own.
func partsOf(file string) (parts []string) {
	content, _ := document.ReadFile(file)
	text, _ := document.Text(file, content)
	for _, part := range document.Split(text) {
		parts = append(parts, text[part.Start:part.End])
	}
	return parts
}

func objectsIn(part string) []document.Document {
	if len(part) > mostSize || !strings.Contains(part, "apiVersion") {
		return nil
	}
	documents, _ := document.Parse("", []byte(part)) // a template is no example
	return document.Objects(documents)
}
