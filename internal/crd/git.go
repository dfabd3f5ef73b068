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

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/parallel"
)

// batchSize is about how many bytes of files are in memory at once.
const batchSize = 16 << 20

// loadRevision reads the CRDs that the paths held at a git revision.
func (r *Releases) loadRevision(revision string, paths []string) ([]*CRD, error) {
	var all []*CRD
	for _, path := range paths {
		dir, blobs, err := listBlobs(revision, path)
		if err != nil {
			return nil, err
		}
		var changed []*blob
		for _, b := range blobs {
			var known bool
			b.crds, known = r.recall(b.id, b.name)
			if !known {
				changed = append(changed, b)
			}
		}
		if err := parseBlobs(dir, changed); err != nil {
			return nil, err
		}
		for _, b := range blobs {
			all = append(all, b.crds...)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s has no CustomResourceDefinition at %s; "+
			"if they were elsewhere then, check them out and name that folder", revision, strings.Join(paths, ", "))
	}
	return Unique(all)
}

type blob struct {
	id      string
	name    string // revision:path
	content []byte
	crds    []*CRD
}

// listBlobs returns a path's files at a revision, and the folder in which git finds them.
func listBlobs(revision, path string) (dir string, blobs []*blob, err error) {
	dir, name := path, "."
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		dir, name = filepath.Dir(path), filepath.Base(path)
	}
	tree, err := git(dir, "rev-parse", "--verify", "--end-of-options", revision+"^{tree}")
	if err != nil {
		return "", nil, fmt.Errorf("%s is neither a path nor a git revision (%w); in a shallow clone, fetch it first",
			revision, err)
	}
	listing, err := git(dir, "--literal-pathspecs", "ls-tree", "-r", "-z", strings.TrimSpace(string(tree)), "--", name)
	if err != nil {
		return "", nil, err
	}
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		head, file, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(head) // mode, type and id
		visible := document.IsManifestName(file) && !strings.Contains("/"+file, "/.")
		if len(fields) == 3 && strings.HasPrefix(fields[0], "100") && (visible || file == name) {
			blobs = append(blobs, &blob{id: fields[2], name: revision + ":" + filepath.Join(dir, file)})
		}
	}
	return dir, blobs, nil
}

// parseBlobs gives each blob its CRDs.
func parseBlobs(dir string, blobs []*blob) error {
	var ids, complaint bytes.Buffer
	for _, b := range blobs {
		fmt.Fprintln(&ids, b.id)
	}
	command := gitIn(dir, "cat-file", "--batch=%(objectsize)")
	command.Stdin, command.Stderr = &ids, &complaint
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return err
	}
	reader := bufio.NewReader(output)
	var errs []error
	for len(blobs) > 0 && err == nil {
		var batch []*blob
		batch, err = readBatch(reader, blobs)
		_, parseErr := parallel.Map(batch, func(b *blob) (_ *blob, err error) {
			b.crds, err = parse(b.name, b.content)
			b.content = nil
			return b, err
		})
		errs, blobs = append(errs, parseErr), blobs[len(batch):]
	}
	output.Close()     // which ends git if it has more to say
	_ = command.Wait() // a failure that matters has left a blob unread
	if err != nil && complaint.Len() > 0 {
		err = gitError(complaint.Bytes())
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", blobs[0].name, err)
	}
	return errors.Join(errs...)
}

// readBatch returns the first blobs with their content. An error is about the one after them.
func readBatch(reader *bufio.Reader, blobs []*blob) ([]*blob, error) {
	total := 0
	for i, b := range blobs {
		if total >= batchSize {
			return blobs[:i], nil
		}
		var size int
		if _, err := fmt.Fscanln(reader, &size); err != nil {
			return blobs[:i], errors.New("git does not have it; fetch it first")
		}
		content, err := document.ReadAll("git", io.LimitReader(reader, int64(size)))
		if err == nil {
			_, err = reader.Discard(len("\n"))
		}
		if err != nil {
			return blobs[:i], err
		}
		b.content, total = content, total+size
	}
	return blobs, nil
}

// gitIn finds the repository from a folder. A hook has GIT_DIR set, with which git would take that folder as the root.
func gitIn(dir string, arguments ...string) *exec.Cmd {
	command := exec.Command("git", arguments...)
	command.Dir = dir
	if os.Getenv("GIT_WORK_TREE") == "" {
		command.Env = slices.DeleteFunc(command.Environ(), func(setting string) bool {
			return strings.HasPrefix(setting, "GIT_DIR=")
		})
	}
	return command
}

func git(dir string, arguments ...string) ([]byte, error) {
	output, err := gitIn(dir, arguments...).Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		err = gitError(failure.Stderr)
	}
	return output, err
}

func gitError(stderr []byte) error {
	reason, _, _ := strings.Cut(strings.TrimSpace(string(stderr)), "\n")
	return errors.New("git: " + reason)
}
