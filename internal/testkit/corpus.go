package testkit

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Sample is the name of the repository's own small provider.
const Sample = "sample"

// Providers runs a test on the sample, and then on those of the named real providers that the corpus has.
// Each folder is the test's own, with crds, examples and, in the sample and openstack, immutable.yaml.
func Providers(t *testing.T, names []string, test func(t *testing.T, name, dir string)) {
	t.Helper()
	t.Run(Sample, func(t *testing.T) {
		dir := t.TempDir()
		Must(t, os.CopyFS(dir, os.DirFS(Path("testdata", "provider"))))
		namespaced := strings.NewReplacer("demo.convgen", "demo.m.convgen", "scope: Cluster", "scope: Namespaced",
			"providerConfigRef:\n                properties:\n",
			"providerConfigRef:\n                properties:\n                  kind: {type: string}\n")
		Write(t, dir, "crds/namespaced.yaml", namespaced.Replace(Read(t, dir, "crds", "services.yaml")))
		test(t, Sample, dir)
	})
	for _, name := range names {
		WithCorpus(t, name, func(t *testing.T, dir string) { test(t, name, dir) })
	}
}

// WithCorpus runs a subtest on a real provider's CRDs and examples. The archives are other people's
// work and not in the repository, so a test also needs an input of its own.
func WithCorpus(t *testing.T, name string, test func(t *testing.T, dir string)) {
	t.Helper()
	archive := filepath.Join(cmp.Or(os.Getenv("CONVGEN_CORPUS"), Path("..", "shared", "corpus")), name+".tar.gz")
	file, err := os.Open(archive)
	if errors.Is(err, fs.ErrNotExist) {
		t.Logf("to test a real provider too, set CONVGEN_CORPUS to the folder that has %s.tar.gz", name)
		return
	}
	Must(t, err)
	defer file.Close()
	t.Run(name, func(t *testing.T) { test(t, filepath.Join(unpack(t, file), name)) })
}

func unpack(t *testing.T, archive io.Reader) string {
	t.Helper()
	unzipped, err := gzip.NewReader(archive)
	Must(t, err)
	dir, entries := t.TempDir(), tar.NewReader(unzipped)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		Must(t, err)
		if header.Typeflag == tar.TypeReg && filepath.IsLocal(header.Name) {
			content, err := io.ReadAll(entries)
			Must(t, err)
			Write(t, dir, header.Name, string(content))
		}
	}
}
