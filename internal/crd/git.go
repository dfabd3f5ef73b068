package crd

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/parallel"
)

// LoadRevision reads the CRDs that the paths held at a git revision.
func LoadRevision(revision string, paths ...string) ([]*CRD, error) {
	var all []*CRD
	for _, path := range paths {
		blobs, err := readBlobs(revision, path)
		if err != nil {
			return nil, err
		}
		found, err := parallel.Map(blobs, func(b blob) ([]*CRD, error) {
			documents, err := document.Parse(revision+":"+b.path, b.content)
			if err != nil {
				return nil, err
			}
			return FromDocuments(documents)
		})
		if err != nil {
			return nil, err
		}
		all = append(all, slices.Concat(found...)...)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no CustomResourceDefinition at %s; if they were elsewhere then, check them out and name that folder", revision, strings.Join(paths, ", "))
	}
	return Unique(all)
}

type blob struct {
	path    string
	content []byte
}

func readBlobs(revision, path string) ([]blob, error) {
	dir, name := path, "."
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		dir, name = filepath.Dir(path), filepath.Base(path)
	}
	tree, err := git(dir, nil, "rev-parse", "--verify", "--end-of-options", revision+"^{tree}")
	if err != nil {
		return nil, fmt.Errorf("%s is neither a path nor a git revision (%w); in a shallow clone, fetch it first", revision, err)
	}
	listing, err := git(dir, nil, "--literal-pathspecs", "ls-tree", "-r", "-z", strings.TrimSpace(string(tree)), "--", name)
	if err != nil {
		return nil, err
	}
	var blobs []blob
	var wanted bytes.Buffer
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		head, file, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(head) // mode, type and id
		visible := document.IsManifestName(file) && !strings.Contains("/"+file, "/.")
		if len(fields) == 3 && strings.HasPrefix(fields[0], "100") && (visible || file == name) {
			blobs = append(blobs, blob{path: filepath.Join(dir, file)})
			fmt.Fprintln(&wanted, fields[2])
		}
	}
	contents, err := git(dir, &wanted, "cat-file", "--batch=%(objectsize)")
	reader := bufio.NewReader(bytes.NewReader(contents))
	for i := 0; i < len(blobs) && err == nil; i++ {
		var size int
		if _, err = fmt.Fscanln(reader, &size); err == nil {
			blobs[i].content = make([]byte, size+1) // a newline follows
			_, err = io.ReadFull(reader, blobs[i].content)
			blobs[i].content = blobs[i].content[:size]
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s at %s: %w", path, revision, err)
	}
	return blobs, nil
}

func git(dir string, stdin io.Reader, arguments ...string) ([]byte, error) {
	command := exec.Command("git", arguments...)
	command.Dir, command.Stdin = dir, stdin
	output, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		reason, _, _ := strings.Cut(strings.TrimSpace(string(failure.Stderr)), "\n")
		err = errors.New("git: " + reason)
	}
	return output, err
}
