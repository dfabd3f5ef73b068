package bump

import (
	"path"
	"regexp"

	"github.com/convgen/convgen/internal/file/goapi"
)

// referenceMarker matches the marker of a reference: its start, its target's import path if any, and the kind.
var referenceMarker = regexp.MustCompile(`^(//\s*\+crossplane:generate:reference:type=)(?:(\S+)\.)?(\w+)\s*$`)

// movedTargets returns a function that finds a kind's newest package, if the lock has removed the kind from
// the package that a reference names. upjet keeps the versions of a group side by side.
func movedTargets(locked histories, newest map[string]*goPackage) func(pkg, kind string) *goPackage {
	kinds := map[[2]string]string{}
	for kind := range locked {
		if own, err := goapi.ImportPath(newest[kind].folder); err == nil { // no marker can name one outside a module
			kinds[[2]string{path.Dir(own), typeName(kind)}] = kind
		}
	}
	return func(pkg, name string) *goPackage {
		if kind := kinds[[2]string{path.Dir(pkg), name}]; locked.removes(kind, path.Base(pkg)) {
			return newest[kind]
		}
		return nil
	}
}

// qualifyReferences gives an import path to each referenced kind that is not in
// the package, as after a bump of only one of the two. newest has each kind's newest
// package. Left alone, upjet's resolver tool would look the kind up in a version
// that it does not have, which fails only in the cluster.
//
// It also leads a reference to a removed version there, since upjet does not write an old version's markers again.
func (p *goPackage) qualifyReferences(newest map[string]*goPackage, moved func(pkg, kind string) *goPackage) error {
	for _, file := range p.files {
		for _, comments := range file.syntax.Comments {
			for _, comment := range comments.List {
				match := referenceMarker.FindStringSubmatch(comment.Text)
				if match == nil {
					continue
				}
				start, pkg, kind := match[1], match[2], match[3]
				target := moved(pkg, kind)
				if pkg == "" && p.structs[kind] == nil {
					target = newest[kind+"."+p.Group]
				}
				if target == nil {
					continue
				}
				pkg, err := goapi.ImportPath(target.folder)
				if err != nil {
					return err
				}
				file.edits = append(file.edits, file.replacement(comment, start+pkg+"."+kind))
			}
		}
	}
	// Pruning may remove or copy these comments, so it must see them edited.
	return p.flushEdits()
}
