package crd

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/convgen/convgen/internal/file/document"
)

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
	id   string
	name string // revision:path
	crds []*CRD
}

// parseBlobs gives each blob its CRDs. Only the files that are being parsed are in memory.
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
	var parsers errgroup.Group
	parsers.SetLimit(runtime.GOMAXPROCS(0))
	reader, errs := bufio.NewReader(output), make([]error, len(blobs))
	var unread *blob
	for i, b := range blobs {
		var content []byte
		content, err = readBlob(reader)
		if err != nil {
			unread = b
			break
		}
		parsers.Go(func() error {
			b.crds, errs[i] = parse(b.name, content)
			return nil
		})
	}
	output.Close()     // which ends git if it has more to say
	_ = command.Wait() // a failure that matters has left a blob unread
	_ = parsers.Wait() // errs has their errors, in order
	if unread == nil {
		return errors.Join(errs...)
	}
	if complaint.Len() > 0 {
		err = gitError(complaint.Bytes())
	}
	return fmt.Errorf("cannot read %s: %w", unread.name, err)
}

func readBlob(reader *bufio.Reader) ([]byte, error) {
	var size int
	if _, err := fmt.Fscanln(reader, &size); err != nil {
		return nil, errors.New("git does not have it; fetch it first")
	}
	content, err := document.ReadAll("git", io.LimitReader(reader, int64(size)))
	if err == nil {
		_, err = reader.Discard(len("\n"))
	}
	return content, err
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
