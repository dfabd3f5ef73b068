package bump

import (
	"regexp"

	"github.com/convgen/convgen/internal/file/goapi"
)

// localReference matches the marker of a reference whose target has no import path.
var localReference = regexp.MustCompile(`^(//\s*\+crossplane:generate:reference:type=)(\w+)\s*$`)

// qualifyReferences gives an import path to each referenced kind that is not in
// the package, as after a bump of only one of the two. newest has each kind's newest
// package. Left alone, upjet's resolver tool would look the kind up in a version
// that it does not have, which fails only in the cluster.
func (p *goPackage) qualifyReferences(newest map[string]*goPackage) error {
	for _, file := range p.files {
		for _, comments := range file.syntax.Comments {
			for _, comment := range comments.List {
				match := localReference.FindStringSubmatch(comment.Text)
				if match == nil || p.structs[match[2]] != nil {
					continue
				}
				target := newest[match[2]+"."+p.Group]
				if target == nil {
					continue
				}
				path, err := goapi.ImportPath(target.folder)
				if err != nil {
					return err
				}
				file.edits = append(file.edits, file.replacement(comment, match[1]+path+"."+match[2]))
			}
		}
	}
	// Pruning may remove or copy these comments, so it must see them edited.
	return p.flushEdits()
}
