package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const convgenModule = "github.com/convgen/convgen"

// provider is a scratch copy of provider-upjet-aws's CRDs and examples.
type provider struct {
	dir      string
	checkout string // convgen's
	convgen  string // the binary
}

// skipped says why a part cannot be measured here.
type skipped string

func (s skipped) Error() string { return string(s) }

func unpackProvider(scratch string) (*provider, error) {
	if runtime.GOOS != "linux" {
		return nil, skipped("they read a process's memory as Linux reports it")
	}
	checkout, err := run("", "go", "list", "-m", "-f", "{{.Dir}}", convgenModule)
	if err != nil {
		return nil, err
	}
	p := &provider{dir: filepath.Join(scratch, "aws"), checkout: strings.TrimSpace(checkout), convgen: filepath.Join(scratch, "convgen")}
	corpus := cmp.Or(os.Getenv("CONVGEN_CORPUS"), filepath.Join("..", "shared", "corpus"))
	if !filepath.IsAbs(corpus) {
		corpus = filepath.Join(p.checkout, corpus)
	}
	archive := filepath.Join(corpus, "aws.tar.gz")
	if _, err := os.Stat(archive); errors.Is(err, fs.ErrNotExist) {
		return nil, skipped(archive + " is absent; set CONVGEN_CORPUS to the folder that has aws.tar.gz")
	}
	if _, err := run(scratch, "tar", "-xzf", archive); err != nil {
		return nil, err
	}
	if _, err := run(p.checkout, "go", "build", "-o", p.convgen, "./cmd/convgen"); err != nil {
		return nil, err
	}
	return p, copyFile(filepath.Join(p.checkout, "examples", "aws", "convgen.yaml"), p.dir)
}

func copyFile(path, dir string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, filepath.Base(path)), content, 0o644)
}

// run is for the steps that are not measured. It returns what a command printed.
func run(dir string, words ...string) (string, error) {
	var complaint bytes.Buffer
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Stderr = dir, &complaint
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(words, " "), err, &complaint)
	}
	return string(output), nil
}
