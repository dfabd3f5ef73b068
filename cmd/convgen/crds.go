package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/crd/xpkg"
	"github.com/convgen/convgen/internal/file/document"
)

// sourceKind is what a value of --crds or --base names.
type sourceKind int

const (
	// onDisk is also for a path that is not there, which loading reports.
	onDisk sourceKind = iota
	inArchive
	inPipe
	onStdin
	inRegistry
	inCluster
)

// kindOf takes any path that exists as a path, and asks no network.
func kindOf(source string) sourceKind {
	info, err := os.Stat(source)
	switch {
	case err == nil && info.Mode().IsRegular() && xpkg.IsFile(source):
		return inArchive
	case err == nil && info.Mode()&fs.ModeNamedPipe != 0:
		return inPipe
	case err == nil:
		return onDisk
	case source == "-":
		return onStdin
	case isClusterSource(source):
		return inCluster
	case xpkg.IsReference(source) && !startsOnDisk(source):
		return inRegistry
	}
	return onDisk
}

// startsOnDisk tells a folder with a dot in its name from a registry's host.
func startsOnDisk(source string) bool {
	first, _, _ := strings.Cut(source, "/")
	_, err := os.Lstat(first)
	return err == nil || filepath.IsAbs(source)
}

var errNoReference = errors.New(
	"a package's reference has a registry's host, a tag or a digest, and no scheme, as in " + xpkg.Example)

// resemblesReference is for what is neither a path nor a whole reference.
func resemblesReference(source string) bool {
	return kindOf(source) == onDisk && xpkg.ResemblesReference(source) && !startsOnDisk(source)
}

// crdPath turns a value of --crds into a path that crd.Load reads. Messages name the value, and not that path.
func (f *projectFlags) crdPath(source string) (string, error) {
	switch kindOf(source) {
	case inArchive:
		return xpkg.Open(source)
	case inPipe: // as from <(kubectl get crds), which some commands would read twice
		content, err := document.ReadFile(source)
		if err != nil {
			return "", err
		}
		return xpkg.FromStream(source, content)
	case onStdin:
		return f.stdinPath()
	case inRegistry:
		pulled, err := xpkg.Pull(f.cmd.Context(), source)
		return pulled.File, err
	case inCluster:
		return f.clusterPath(source, nil)
	default:
		return source, nil
	}
}

// fetchCRDs turns --crds into paths.
func (f *projectFlags) fetchCRDs() (err error) {
	f.given, f.crds = f.crds, slices.Clone(f.crds)
	for i, source := range f.given {
		if resemblesReference(source) {
			_, missing := crd.Load(source)
			return errors.Join(missing, errNoReference)
		}
		if f.crds[i], err = f.crdPath(source); err != nil {
			return err
		}
	}
	return nil
}

// basePath is crdPath for --base. A git revision stays as it is.
func (f *projectFlags) basePath(base string) (string, error) {
	if kindOf(base) == inCluster {
		return f.clusterPath(base, f.crds)
	}
	return f.crdPath(base)
}

func (f *projectFlags) stdinPath() (string, error) {
	values := slices.Concat(f.cmd.Flags().Args(), f.given)
	f.cmd.Flags().Visit(func(flag *pflag.Flag) {
		if list, isList := flag.Value.(pflag.SliceValue); !isList {
			values = append(values, flag.Value.String())
		} else if flag.Name != "crds" { // it has paths by now
			values = append(values, list.GetSlice()...)
		}
	})
	if len(slices.DeleteFunc(values, func(value string) bool { return value != "-" && value != "/dev/stdin" })) > 1 {
		return "", errors.New("- is given twice, and standard input can be read only once; " +
			"put one of the two in a file")
	}
	content, err := document.ReadAll("stdin", f.cmd.InOrStdin())
	if err != nil {
		return "", err
	}
	if len(bytes.TrimSpace(content)) == 0 { // beside other sources, a failed command would pass for a release
		return "", errors.New("stdin: no CustomResourceDefinition found, since it is empty; " +
			"check the command that writes to it")
	}
	return xpkg.FromStream("stdin", content)
}

// requireFiles is for a command that writes into the CRDs, or writes tests that read them.
func (f *projectFlags) requireFiles() error {
	for _, source := range f.crds {
		if kind := kindOf(source); kind != onDisk && kind != inPipe {
			return fmt.Errorf("--crds %s: %s writes into the CRDs' files or refers to them, so it takes no package, "+
				"standard input or cluster; name their file or folder in the checkout", source, f.cmd.CommandPath())
		}
	}
	return nil
}

// localPaths leaves out the sources that could make a shell wait.
func localPaths(sources []string) (paths []string) {
	for _, source := range sources {
		if kind := kindOf(source); kind == onDisk {
			paths = append(paths, source)
		} else if kind == inArchive {
			if path, err := xpkg.Open(source); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
