package stack

import (
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/convgen/convgen/internal/testkit"
)

func startRegistry(t *testing.T) (host string) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// Package is a provider or a function.
type Package struct {
	// Name is the repository and the tag.
	Name string
	// Documents are its crossplane.yaml and its CRDs.
	Documents []string
	// Binary runs in place of its image. It must listen on --address.
	Binary string
}

// Push puts a package in the stack's registry, and returns its reference.
func (s *Stack) Push(t *testing.T, p Package) string {
	t.Helper()
	reference := s.registry + "/convgen/" + p.Name
	image, err := crane.Image(map[string][]byte{"package.yaml": []byte(strings.Join(p.Documents, "\n---\n"))})
	testkit.Must(t, err)
	testkit.Must(t, crane.Push(image, reference, crane.WithContext(t.Context()), crane.WithAuth(authn.Anonymous)))
	s.kubelet.binaries.Store(reference, p.Binary)
	return reference
}
