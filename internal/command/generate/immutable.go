package generate

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/convgen/convgen/internal/file/fileset"
)

// AddImmutable adds each kind's immutable paths to the files that Render returned.
func AddImmutable(files fileset.Set, fields map[string][]string, options Options) error {
	header, err := readHeader(options.HeaderFile)
	if err != nil {
		return err
	}
	out, err := filepath.Abs(options.Out)
	if err != nil {
		return err
	}
	code := fmt.Appendf(nil, `package %s

// ImmutableFields maps Kind.group to the paths under forProvider that force a
// replacement. It is for replace.Options.
var ImmutableFields = map[string][]string{
`, packageIn(out))
	for _, kind := range slices.Sorted(maps.Keys(fields)) {
		code = fmt.Appendf(code, "%q: {\n", kind)
		for _, path := range fields[kind] {
			code = fmt.Appendf(code, "%q,\n", path)
		}
		code = append(code, "},\n"...)
	}
	path := filepath.Join(options.Out, filePrefix+"immutable.go")
	if _, ours := files[path]; !ours && isForeign(path) {
		return fmt.Errorf("%s was not written by convgen; move it, or choose another --out", path)
	}
	files[path], err = finish(header, source{path, append(code, "}\n"...)})
	return err
}
