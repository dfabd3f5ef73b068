package crd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
)

// ErrNoRevision says that an earlier release was not found.
var ErrNoRevision = errors.New("neither a path nor a git revision")

// listBlobs returns a path's files at a revision, and the folder in which git finds them.
func listBlobs(revision, path string) (dir string, blobs []*blob, err error) {
	dir, name := path, "."
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		dir, name = filepath.Dir(path), filepath.Base(path)
	}
	tree, err := git(dir, "rev-parse", "--verify", "--end-of-options", revision+"^{tree}")
	if err != nil {
		return "", nil, fmt.Errorf("%s is %w (%w); in a shallow clone, fetch it first", revision, ErrNoRevision, err)
	}
	l := lister{dir: dir, revision: revision, named: name, seen: map[string]bool{}}
	l.tree = strings.TrimSpace(string(tree))
	err = l.list("", "--literal-pathspecs", "ls-tree", "-r", "-z", l.tree, "--", name)
	return dir, l.blobs, err
}

type lister struct {
	dir, revision, tree, named string
	// seen are the folders that links have led to.
	seen  map[string]bool
	blobs []*blob
}

// list takes in what git ls-tree prints for a folder.
func (l *lister) list(folder string, arguments ...string) error {
	listing, err := git(l.dir, arguments...)
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		head, file, _ := strings.Cut(entry, "\t")
		fields, file := strings.Fields(head), folder+file // mode, type and id
		if err != nil || len(fields) != 3 || strings.Contains("/"+file, "/.") && file != l.named {
			continue
		}
		const linkMode = "120000"
		isLink, kind, id := fields[0] == linkMode, fields[1], fields[2]
		if isLink {
			kind, id = l.follow(file)
		}
		name, isManifest := l.revision+":"+filepath.Join(l.dir, file), document.IsManifestName(file) || file == l.named
		switch {
		case kind == "blob" && isManifest:
			l.blobs = append(l.blobs, &blob{id: id, name: name})
		case kind == "tree" && !l.seen[id]:
			l.seen[id] = true
			err = l.list(file+"/", "ls-tree", "--full-tree", "-r", "-z", id)
		case kind != "blob" && kind != "tree" && (isManifest || filepath.Ext(file) == ""):
			err = fmt.Errorf("%s is a submodule, or a link that leads out of that revision; "+
				"check the earlier release out, and name its folder", name)
		}
	}
	return err
}

// follow returns the type and the ID of what a link leads to. The type is neither blob nor tree if that is not there.
func (l *lister) follow(link string) (kind, id string) {
	prefix, _ := git(l.dir, "rev-parse", "--show-prefix")
	command := gitIn(l.dir, "cat-file", "--batch-check=%(objecttype) %(objectname)", "--follow-symlinks")
	command.Stdin = strings.NewReader(l.tree + ":" + strings.TrimSuffix(string(prefix), "\n") + link + "\n")
	output, _ := command.Output()
	kind, id, _ = strings.Cut(strings.TrimSpace(string(output)), " ")
	return kind, id
}
