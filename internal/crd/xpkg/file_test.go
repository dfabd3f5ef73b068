package xpkg

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/testkit"
	loopback "github.com/convgen/convgen/internal/testkit/registry"
)

func archiveOf(t *testing.T, byTag map[string]v1.Image) string {
	images := map[name.Reference]v1.Image{}
	for text, image := range byTag {
		tag, err := name.NewTag("localhost/sql:" + text)
		testkit.Must(t, err)
		images[tag] = image
	}
	var archive bytes.Buffer
	testkit.Must(t, tarball.MultiRefWrite(images, &archive))
	return archive.String()
}

func TestAnArchiveIsReadFromAFileOrAStream(t *testing.T) {
	base := layerWith(t, "Right")
	digest, err := base.Layer.Digest()
	testkit.Must(t, err)
	labelled, err := mutate.Config(loopback.Image(t, base, layerWith(t, "Wrong")),
		v1.Config{Labels: map[string]string{"io.crossplane.xpkg:" + digest.String(): "base"}})
	testkit.Must(t, err)
	right, wrong := loopback.Image(t, layerWith(t, "Wrong"), base), loopback.Image(t, layerWith(t, "Wrong"))
	for name, images := range map[string]map[string]v1.Image{
		"labelled": {"v1": labelled}, "flattened": {"v1": right}, "project": {"function": wrong, "configuration": right},
	} {
		content := archiveOf(t, images)
		file := testkit.Write(t, t.TempDir(), name, content)
		if !IsFile(file) {
			t.Errorf("%s is not taken for an archive", name)
		}
		path, err := Open(file)
		testkit.Must(t, err)
		holds(t, path, "Right", file)
		path, err = FromStream("stdin", []byte(content))
		testkit.Must(t, err)
		holds(t, path, "Right", "stdin")
	}
	_, err = FromStream("stdin", []byte(archiveOf(t, map[string]v1.Image{"a": right, "b": wrong})))
	testkit.Contains(t, fmt.Sprint(err), "stdin: it has several images")
}

func TestTextIsNoArchive(t *testing.T) {
	for _, text := range []string{"", definition(t, "Widget"), "#" + strings.Repeat(" ", 256) + "ustar\n"} {
		if IsFile(testkit.Write(t, t.TempDir(), "sql.xpkg", text)) {
			t.Errorf("%q is taken for an archive", text)
		}
	}
}

func TestADamagedArchiveNeverGivesOtherCRDs(t *testing.T) {
	whole := archiveOf(t, map[string]v1.Image{"v1": loopback.Image(t, layerWith(t, "Old"), layerWith(t, "New"))})
	refused := 0
	for at := 0; at < len(whole); at += 37 {
		changed := []byte(whole)
		changed[at] ^= 1
		for _, content := range [][]byte{changed, []byte(whole[:at])} {
			path, err := FromStream("sql.xpkg", content)
			var crds []*crd.CRD
			if err == nil {
				crds, err = crd.Load(path)
			}
			if err != nil {
				refused++
				testkit.Contains(t, err.Error(), "sql.xpkg")
			} else if len(crds) != 1 || crds[0].Kind != "New" {
				t.Errorf("damage at %d gives %s", at, crds[0].Kind)
			}
		}
	}
	if refused < len(whole)/37/2 {
		t.Errorf("only %d were refused", refused)
	}
}
