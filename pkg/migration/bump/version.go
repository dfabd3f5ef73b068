package bump

import (
	"strings"

	"github.com/convgen/convgen/internal/crd/crdedit"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/support/parallel"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// editCRDs adds the new versions. One file may hold several CRDs.
func (d *Decision) editCRDs(bumps []*kindBump) error {
	fileOf := func(b *kindBump) string { return b.crd.File }
	files, byFile := xslices.Unique(xslices.Map(bumps, fileOf)), xslices.GroupBy(bumps, fileOf)
	parts, err := parallel.Map(files, func(file string) (Decision, error) { return editFile(file, byFile[file]) })
	for i, part := range parts {
		d.files[files[i]], d.found = part.files[files[i]], append(d.found, part.found...)
		d.Before, d.Now, d.Later = d.Before.plus(part.Before, 1), d.Now.plus(part.Now, 1), d.Later.plus(part.Later, 1)
	}
	return err
}

func sizeOf(text string) Size { return Size{strings.Count(text, "\n"), len(text)} }

func (s Size) plus(other Size, times int) Size {
	return Size{s.Lines + times*other.Lines, s.Bytes + times*other.Bytes}
}

func editFile(file string, bumps []*kindBump) (d Decision, err error) {
	content, err := document.ReadFile(file)
	if err != nil {
		return d, err
	}
	d.files, d.Before = fileset.Set{file: content}, sizeOf(string(content))
	for _, b := range bumps {
		version, warnings, err := b.newVersion()
		if err != nil {
			return d, err
		}
		d.found = append(d.found, warnings...)
		editor := crdedit.Editor{Files: d.files, At: b.crd.Position, Name: b.crd.Name}
		earlier, err := editor.Edit(func(definition *jsontree.Node) {
			crdedit.UseWebhook(definition)
			definition.Get("spec").Get("versions").Push(version)
		})
		if err != nil {
			return d, err
		}
		d.Later = d.Later.plus(sizeOf(earlier), -1)
	}
	d.Now = sizeOf(string(d.files[file]))
	d.Later = d.Later.plus(d.Now, 1)
	return d, nil
}
