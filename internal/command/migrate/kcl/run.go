package kcl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	timeLimit  = 20 * time.Second
	mostOutput = 32 << 20
)

var errTooSlow = fmt.Errorf("it takes more than %s", timeLimit)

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
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, r.program, slices.Concat([]string{"run", "."}, r.options)...)
	if params != nil {
		cmd.Args = append(cmd.Args, "-D", "params="+params.String())
	}
	cmd.Env = append(os.Environ(), "KCL_PKG_PATH="+filepath.Join(scratch, "none"), "NO_COLOR=1")
	out, said := &limitedBuffer{}, &limitedBuffer{}
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = folder, out, said, time.Second
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, errTooSlow
	case err != nil:
		words := strings.Fields(strings.ReplaceAll(said.text.String(), folder+string(filepath.Separator), ""))
		return nil, errors.New(strings.Join(append(words[:min(len(words), 60)], "("+err.Error()+")"), " "))
	}
	documents, err := document.Parse("kcl", out.text.Bytes())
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

type limitedBuffer struct{ text bytes.Buffer }

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > mostOutput {
		return 0, fmt.Errorf("it prints more than %d MiB", mostOutput>>20)
	}
	return b.text.Write(data)
}
