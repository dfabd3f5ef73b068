package kcl

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/bounded"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	timeLimit  = 20 * time.Second
	mostOutput = 32 << 20
)

// runner runs a package with the user's kcl, in a folder that has no dependency to download.
type runner struct {
	*Package
	program string
	// options name the folders of its models.
	options []string
}

var pathDependency = regexp.MustCompile(`(?m)^\s*([\w-]+)\s*=\s*\{\s*path\s*=\s*"([^"]+)"`)

// newRunner returns nil without kcl, and for a package that would reach files, the network or a plugin.
func (p *Package) newRunner() *runner {
	program, err := exec.LookPath("kcl")
	if err != nil {
		return nil
	}
	r, folders := &runner{Package: p, program: program}, map[string]string{}
	if p.folder != "" {
		module, _ := os.ReadFile(filepath.Join(p.folder, "kcl.mod")) // a folder need not have one
		for _, match := range pathDependency.FindAllStringSubmatch(string(module), -1) {
			folders[strings.ReplaceAll(match[1], "-", "_")] = filepath.Join(p.folder, match[2])
		}
	}
	for _, i := range xslices.FlatMap(p.files, func(f *file) []*imported { return f.imports }) {
		name, _, _ := strings.Cut(i.path, ".")
		_, err := os.Stat(folders[name])
		switch {
		case i.path == "file" || i.path == "net" && slices.ContainsFunc(i.uses, func(e *expr) bool {
			return e.text == "fqdn"
		}):
			return nil
		case i.isStandard() || i.scope != nil || i.version != "" && p.kept(i.file, i.path) != "":
		case i.version != "" && err == nil:
			r.options = append(r.options, "--external="+name+"="+folders[name])
		default:
			return nil
		}
	}
	r.options = xslices.Unique(r.options)
	return r
}

// run returns the objects that the files make with some texts. The params may be nil.
func (r *runner) run(texts []string, params *jsontree.Node) ([]*jsontree.Node, error) {
	scratch, err := os.MkdirTemp("", "convgen-kcl-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	folder := filepath.Join(scratch, "program")
	if err := r.layOut(folder, texts); err != nil {
		return nil, err
	}
	cmd := bounded.Command{
		Args: slices.Concat([]string{r.program, "run", "."}, r.options),
		Env:  []string{"KCL_PKG_PATH=" + filepath.Join(scratch, "none"), "NO_COLOR=1"},
		Dir:  folder, Time: timeLimit, Output: mostOutput,
	}
	if params != nil {
		cmd.Args = append(cmd.Args, "-D", "params="+params.String())
	}
	out, said, err := cmd.Run()
	switch {
	case errors.Is(err, bounded.ErrTooSlow):
		return nil, err
	case err != nil:
		words := strings.Fields(strings.ReplaceAll(said, folder+string(filepath.Separator), ""))
		return nil, errors.New(strings.Join(append(words[:min(len(words), 60)], "("+err.Error()+")"), " "))
	}
	documents, err := document.Parse("kcl", []byte(out))
	return xslices.FlatMap(documents, func(d document.Document) []*jsontree.Node {
		if items := d.Value().Get("items"); items.Kind() == jsontree.Array {
			return items.Slice()
		}
		return []*jsontree.Node{d.Value()}
	}), err
}

// layOut writes the files, and links the folders beside them, which may have models.
func (r *runner) layOut(folder string, texts []string) (err error) {
	write := func(name, text string) {
		path := filepath.Join(folder, filepath.FromSlash(name))
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	write("kcl.mod", "[package]\nname = \"program\"\nversion = \"0.0.1\"\n")
	for i, f := range r.files {
		write(f.path, texts[i])
	}
	entries, _ := os.ReadDir(r.folder) // an inline program has none
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") { // without the link, the old text fails too
			_ = os.Symlink(filepath.Join(r.folder, entry.Name()), filepath.Join(folder, entry.Name()))
		}
	}
	return err
}
