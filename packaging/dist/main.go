// Dist builds convgen's release archives and their checksums. The same source
// and Go release give the same bytes. Run it as `make dist`.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/convgen/convgen/internal/file/fileset"
)

func main() {
	version := flag.String("version", "", "what convgen version prints")
	out := flag.String("out", "dist", "folder for the archives")
	flag.Parse()
	if err := release(*version, *out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(2)
	}
}

func release(version, out string, platforms []string) error {
	if !regexp.MustCompile(`^\w[\w.+-]*$`).MatchString(version) {
		return fmt.Errorf("the version %q cannot be part of a file's name; set VERSION to one such as v1.2.3", version)
	}
	if len(platforms) == 0 {
		return errors.New("set PLATFORMS to some such as linux/amd64")
	}
	files := fileset.Set{}
	for _, platform := range platforms {
		name, content, err := pack(version, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		files[filepath.Join(out, name)] = content
	}
	var sums []byte
	for _, path := range slices.Sorted(maps.Keys(files)) {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(files[path]), filepath.Base(path))
	}
	files[filepath.Join(out, "checksums.txt")] = sums
	if _, err := files.Write(); err != nil {
		return err
	}
	_, err := os.Stdout.Write(sums)
	return err
}

func pack(version, platform string) (name string, content []byte, err error) {
	system, architecture, _ := strings.Cut(platform, "/")
	if system == "" || architecture == "" {
		return "", nil, errors.New("write a platform as system/architecture")
	}
	program, extension, archive := "convgen", ".tar.gz", tarball
	if system == "windows" {
		program, extension, archive = "convgen.exe", ".zip", zipFile
	}
	binary, err := build(version, system, architecture)
	if err != nil {
		return "", nil, err
	}
	files := fstest.MapFS{program: {Data: binary, Mode: 0o755, ModTime: modified}}
	for _, name := range []string{"LICENSE", "README.md"} {
		text, err := os.ReadFile(name)
		if err != nil {
			return "", nil, err
		}
		files[name] = &fstest.MapFile{Data: text, Mode: 0o644, ModTime: modified}
	}
	var packed bytes.Buffer
	err = archive(&packed, files)
	return fmt.Sprintf("convgen_%s_%s_%s%s", version, system, architecture, extension), packed.Bytes(), err
}

func build(version, system, architecture string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "convgen-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "convgen")
	command := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -X main.release="+version,
		"-o", binary, "./cmd/convgen")
	command.Env = append(os.Environ(), "GOOS="+system, "GOARCH="+architecture,
		"GOFLAGS=-trimpath", "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off")
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return os.ReadFile(binary)
}

// modified is the date of every entry, so that archives do not depend on the clock.
var modified = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func tarball(out io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func zipFile(out io.Writer, files fs.FS) error {
	archive := zip.NewWriter(out)
	return errors.Join(archive.AddFS(files), archive.Close())
}
