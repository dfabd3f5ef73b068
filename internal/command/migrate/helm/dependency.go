package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Name returns the one that a chart's folder gives itself, or "".
func Name(folder string) string { return metadataOf(folder).Get("name").Text() }

// Dependencies returns the names of the charts that one depends on.
func Dependencies(folder string) []string {
	nameOf := func(dependency *jsontree.Node) string { return dependency.Get("name").Text() }
	return xslices.Map(metadataOf(folder).Get("dependencies").Slice(), nameOf)
}

func metadataOf(folder string) *jsontree.Node {
	documents, _ := document.Load(filepath.Join(folder, "Chart.yaml"))
	if len(documents) != 1 || documents[0].Value().Kind() != jsontree.Object {
		return nil
	}
	return documents[0].Value()
}

// addFolder lists a chart's files under a prefix. A dependency that is not downloaded is taken from where it is
// in the repository, or else left out, like all that only a download or a cluster could meet.
func (c *chart) addFolder(folder, prefix string) {
	paths, _, _ := document.Walk([]string{folder}, func(path string, _ bool) bool {
		return filepath.Base(path) == ".helmignore" || !strings.HasPrefix(filepath.Base(path), ".")
	})
	for _, path := range paths {
		name, _ := filepath.Rel(folder, path) // it is in there
		c.paths[prefix+filepath.ToSlash(name)] = path
	}
	metadata, present := metadataOf(folder), jsontree.NewArray()
	for _, dependency := range metadata.Get("dependencies").Items() {
		name := dependency.Get("name").Text()
		inner, other := prefix+"charts/"+filepath.Base(name), c.Find(name)
		if path, isLocal := strings.CutPrefix(dependency.Get("repository").Text(), "file://"); isLocal {
			other = filepath.Join(folder, path)
		}
		const deepest = 5
		isInner := func(path string) bool { return strings.HasPrefix(path, inner) }
		switch {
		case slices.ContainsFunc(slices.Collect(maps.Keys(c.paths)), isInner):
		case other != "" && Name(other) == name && strings.Count(inner, "charts/") <= deepest:
			c.addFolder(other, inner+"/")
			dependency.Set("version", metadataOf(other).Get("version"))
		default:
			continue
		}
		present.Push(dependency)
	}
	if metadata != nil {
		metadata.Set("dependencies", present)
		metadata.Set("kubeVersion", nil)
		c.replaced[prefix+"Chart.yaml"] = metadata.Append(nil)
	}
}

// templatesIn returns the texts of a packaged chart's templates, as far as it can be read.
func templatesIn(archive []byte) (texts []string) {
	unpacked, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil
	}
	for files := tar.NewReader(io.LimitReader(unpacked, mostOutput)); ; {
		header, err := files.Next()
		if err != nil {
			return texts
		}
		if content, err := io.ReadAll(files); err == nil && strings.Contains(header.Name, "/templates/") {
			texts = append(texts, string(content))
		}
	}
}
