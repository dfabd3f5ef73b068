// Package registry serves Crossplane packages on loopback. It is apart from
// testkit, so that only the tests that need it link a registry and its client.
package registry

import (
	"archive/tar"
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	server "github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/convgen/convgen/internal/testkit"
)

// Registry runs until the test ends.
type Registry struct {
	// Host is its address.
	Host string
	// Handler is the registry itself, for a test that serves it in another way too.
	Handler http.Handler
	// Cache is the folder in which convgen keeps packages during the test.
	Cache string
}

// Start also gives the test an empty cache and no credentials. So the test cannot be a parallel one.
func Start(t testing.TB) *Registry {
	r := &Registry{Handler: server.New(server.Logger(log.New(io.Discard, "", 0))), Cache: t.TempDir()}
	running := httptest.NewServer(r.Handler)
	t.Cleanup(running.Close)
	r.Host = running.Listener.Addr().String()
	docker := t.TempDir()
	testkit.Write(t, docker, "config.json", "{}")
	t.Setenv("DOCKER_CONFIG", docker)
	t.Setenv("CONVGEN_CACHE_DIR", r.Cache)
	return r
}

// Push publishes documents as a package with a name such as acme/provider-sql:v1.0.0, and returns its reference.
func (r *Registry) Push(t testing.TB, repositoryAndTag string, documents ...string) (reference string) {
	t.Helper()
	return r.PushManifest(t, repositoryAndTag, Package(t, documents...))
}

// PushManifest is Push for any image or index.
func (r *Registry) PushManifest(t testing.TB, repositoryAndTag string, manifest remote.Taggable) (reference string) {
	t.Helper()
	reference = r.Host + "/" + repositoryAndTag
	tag, err := name.NewTag(reference)
	testkit.Must(t, err)
	testkit.Must(t, remote.Push(tag, manifest, remote.WithContext(t.Context())))
	return reference
}

// Package returns an image with the documents in its base layer.
func Package(t testing.TB, documents ...string) v1.Image {
	t.Helper()
	return Image(t, Base(Layer(t, "package.yaml", strings.Join(documents, "\n---\n"))))
}

// Image stacks layers, the lowest first.
func Image(t testing.TB, layers ...mutate.Addendum) v1.Image {
	t.Helper()
	image, err := mutate.Append(empty.Image, layers...)
	testkit.Must(t, err)
	return image
}

// Base annotates a layer as the one with package.yaml.
func Base(layer mutate.Addendum) mutate.Addendum {
	layer.Annotations = map[string]string{"io.crossplane.xpkg": "base"}
	return layer
}

// Layer has one file.
func Layer(t testing.TB, file, content string) mutate.Addendum {
	t.Helper()
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	testkit.Must(t, archive.WriteHeader(&tar.Header{Name: file, Mode: 0o644, Size: int64(len(content))}))
	_, err := io.WriteString(archive, content)
	testkit.Must(t, err)
	testkit.Must(t, archive.Close())
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(packed.Bytes())), nil
	})
	testkit.Must(t, err)
	return mutate.Addendum{Layer: layer}
}
