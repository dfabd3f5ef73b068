package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/convgen/convgen/internal/testkit"
)

func TestArchivesKeepTheModeAndHaveAFixedDate(t *testing.T) {
	files := fstest.MapFS{"convgen": {Data: []byte("program"), Mode: 0o755, ModTime: modified}}
	check := func(info fs.FileInfo, reader io.Reader) {
		t.Helper()
		content, err := io.ReadAll(reader)
		if err != nil || string(content) != "program" || info.Name() != "convgen" || info.Mode() != 0o755 || !info.ModTime().Equal(modified) {
			t.Errorf("got %s with %q, %v", fs.FormatFileInfo(info), content, err)
		}
	}
	var tarred, zipped bytes.Buffer
	testkit.Must(t, tarball(&tarred, files))
	unzipped, err := gzip.NewReader(&tarred)
	testkit.Must(t, err)
	reader := tar.NewReader(unzipped)
	header, err := reader.Next()
	testkit.Must(t, err)
	check(header.FileInfo(), reader)

	testkit.Must(t, zipFile(&zipped, files))
	archive, err := zip.NewReader(bytes.NewReader(zipped.Bytes()), int64(zipped.Len()))
	testkit.Must(t, err)
	file, err := archive.File[0].Open()
	testkit.Must(t, err)
	check(archive.File[0].FileInfo(), file)
}

func TestMistakesAreRefusedBeforeBuilding(t *testing.T) {
	for version, platforms := range map[string][]string{"": {"linux/amd64"}, "../v1": {"linux/amd64"}, "v1": nil, "v2": {"linux"}} {
		if release(version, t.TempDir(), platforms) == nil {
			t.Errorf("%q for %v was accepted", version, platforms)
		}
	}
}
