package xpkg

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
	loopback "github.com/convgen/convgen/internal/testkit/registry"
)

const metaDocument = "{apiVersion: meta.pkg.crossplane.io/v1, kind: Provider, metadata: {name: sql}}"

func definition(t *testing.T, kind string) string { return testkit.CRD(t, kind, "for: {size: str}") }

func layerWith(t *testing.T, kind string) mutate.Addendum {
	return loopback.Layer(t, streamFile, metaDocument+"\n---\n"+definition(t, kind))
}

// holds checks that a path has just that kind, under that name.
func holds(t *testing.T, path, kind, name string) {
	t.Helper()
	crds, err := crd.Load(path)
	testkit.Must(t, err)
	if len(crds) != 1 || crds[0].Kind != kind || crds[0].File != name {
		t.Errorf("got %d CRDs, the first %s in %s; want %s in %s", len(crds), crds[0].Kind, crds[0].File, kind, name)
	}
}

func pulls(t *testing.T, reference, kind string) Package {
	t.Helper()
	p, err := Pull(t.Context(), reference)
	testkit.Must(t, err)
	holds(t, p.File, kind, reference)
	return p
}

// fails checks that a pull ends in one line that names the reference, and returns that.
func fails(t *testing.T, reference string, parts ...string) string {
	t.Helper()
	_, err := Pull(t.Context(), reference)
	if err == nil || strings.Contains(err.Error(), "\n") {
		t.Fatalf("%s: got %v, want an error of one line", reference, err)
	}
	testkit.Contains(t, err.Error(), append(parts, reference)...)
	return err.Error()
}

func TestPullFindsPackageYAML(t *testing.T) {
	server := loopback.Start(t)
	on := func(os, architecture, kind string) mutate.IndexAddendum {
		return mutate.IndexAddendum{
			Add:        loopback.Image(t, layerWith(t, kind)),
			Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: os, Architecture: architecture}},
		}
	}
	extension := mutate.IndexAddendum{
		Add:        loopback.Image(t, layerWith(t, "Wrong")),
		Descriptor: v1.Descriptor{Annotations: map[string]string{annotationKey: "xpkg-extensions"}},
	}
	binary := loopback.Layer(t, "usr/bin/provider", "ELF")
	for name, manifest := range map[string]remote.Taggable{
		"annotated": loopback.Image(t, layerWith(t, "Wrong"), loopback.Base(layerWith(t, "Right")), layerWith(t, "Wrong")),
		"flattened": loopback.Image(t, layerWith(t, "Wrong"), layerWith(t, "Right"), binary),
		"in-folder": loopback.Image(t, loopback.Layer(t, "./pkg/"+streamFile, definition(t, "Right"))),
		"platforms": mutate.AppendManifests(empty.Index, on("linux", "arm64", "Wrong"), on("linux", "amd64", "Right")),
		"only-arm": mutate.AppendManifests(empty.Index,
			extension, on("unknown", "unknown", "Wrong"), on("linux", "arm64", "Right")),
	} {
		t.Run(name, func(t *testing.T) { pulls(t, server.PushManifest(t, "acme/sql:"+name, manifest), "Right") })
	}
}

func TestPullRefusesWhatIsNoPackage(t *testing.T) {
	server := loopback.Start(t)
	var header bytes.Buffer
	testkit.Must(t, tar.NewWriter(&header).WriteHeader(&tar.Header{Name: streamFile, Size: streamLimit + 1}))
	raw := func(content []byte) v1.Image {
		return loopback.Image(t, mutate.Addendum{Layer: static.NewLayer(content, types.DockerUncompressedLayer)})
	}
	for name, c := range map[string]struct {
		manifest remote.Taggable
		want     string
	}{
		"plain":    {loopback.Image(t, loopback.Layer(t, "bin/sh", "ELF")), "has no package.yaml"},
		"deleted":  {loopback.Image(t, layerWith(t, "Old"), loopback.Layer(t, ".wh."+streamFile, "")), "has no package.yaml"},
		"no-image": {empty.Index, "has no image"},
		"large":    {raw(header.Bytes()), "larger than the 200 MiB"},
		"no-tar":   {raw(bytes.Repeat([]byte("text"), 500)), "damaged"},
		"misled": {
			loopback.Image(t, layerWith(t, "Old"), loopback.Base(loopback.Layer(t, "other", ""))), "has no package.yaml",
		},
	} {
		t.Run(name, func(t *testing.T) { fails(t, server.PushManifest(t, "acme/sql:"+name, c.manifest), c.want) })
	}
}

func TestUnpackingIsBounded(t *testing.T) {
	for name, s := range map[string]search{
		"bytes": {room: 600, roomForNames: 100}, "names": {room: 1 << 20, roomForNames: 3},
	} {
		s.removed = map[string]bool{}
		_, err := s.inLayer(layer{Layer: loopback.Layer(t, ".wh.file", strings.Repeat("x", 1000)).Layer})
		if !errors.Is(err, errTooMuch) {
			t.Errorf("%s: got %v, want %v", name, err, errTooMuch)
		}
	}
}

// Crossplane takes the first package.yaml of the library's flattening.
func TestUnpackAgreesWithFlattening(t *testing.T) {
	files := []string{streamFile, "./" + streamFile, "a/" + streamFile, "a/b/" + streamFile, "other",
		".wh." + streamFile, "a/.wh." + streamFile, ".wh.a", "a/.wh.b"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		var names []string
		var stack []mutate.Addendum
		for i := range 1 + random.IntN(4) {
			names = append(names, files[random.IntN(len(files))])
			stack = append(stack, loopback.Layer(t, names[i], fmt.Sprint("layer ", i)))
		}
		got, _ := unpack(xslices.Map(stack, func(a mutate.Addendum) layer { return layer{Layer: a.Layer} }))
		if want := flattened(t, loopback.Image(t, stack...)); string(got) != want {
			t.Errorf("%v: got %q, want %q", names, got, want)
		}
	}
}

func flattened(t *testing.T, image v1.Image) string {
	stream := mutate.Extract(image)
	defer stream.Close()
	archive := tar.NewReader(stream)
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		if path.Base(header.Name) == streamFile {
			content, err := io.ReadAll(archive)
			testkit.Must(t, err)
			return string(content)
		}
	}
	return ""
}

func TestOnlyAWholeReferenceIsOne(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {Example, "localhost/sql:v1", "localhost:5000/a/b:v1", "127.0.0.1:5000/sql:1", "[::1]:5000/sql:v1",
			"registry:5000/sql:v1", "example.org/sql@sha256:" + strings.Repeat("0", 64)},
		false: {"", "-", "package/crds", "pakage/crds", "sql:v1", "acme/sql:v1", "example.org/acme/sql", "localhost:5000/sql",
			"../old/crds:v1", "./a.org/b:v1", "/a.org/b:v1", ".work/crds:v1", "v1.2/crds:old", "conf.d/crds:old",
			"C:/crds/a:b", `C:\crds`, "oci://example.org/sql:v1", "user@example.org/sql:v1",
			"backup.old/crds-10:30.yaml", "backup.old/sql:v1.xpkg", "origin/main"},
	} {
		for _, text := range texts {
			if IsReference(text) != want {
				t.Errorf("IsReference(%q) is not %v", text, want)
			}
		}
	}
	host := loopback.Start(t).Host
	for _, rest := range []string{"/acme/sql", "/Acme/sql:v1", "/acme/sql@sha256:../../x", "/acme/sql@sha256:abc"} {
		fails(t, host+rest, "is not a package's reference")
	}
}

func TestTagsAreReleasesInOrder(t *testing.T) {
	server, image := loopback.Start(t), loopback.Package(t, metaDocument)
	want := []string{"0.9.0", "v1.2.0-rc.1", "v1.2.0", "v1.10.0"}
	for _, tag := range append([]string{"latest", "v1", "v1.2", "sha256-ab.sig"}, want...) {
		server.PushManifest(t, "acme/sql:"+tag, image)
	}
	if got, err := Tags(t.Context(), server.Host+"/acme/sql:v9.0.0"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	_, err := Tags(t.Context(), server.Host+"/acme/other:v1.0.0")
	testkit.Contains(t, fmt.Sprint(err), "list the tags of", "404")
}
