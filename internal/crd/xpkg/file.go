package xpkg

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/convgen/convgen/internal/crd"
)

// A tar archive has this at this offset. No text has it, because of the NULs around it.
const (
	tarMagic       = "\x00ustar"
	tarMagicOffset = 256
)

func isArchive(content []byte) bool {
	return bytes.HasPrefix(content[min(tarMagicOffset, len(content)):], []byte(tarMagic))
}

// IsFile reports whether a regular file is an image's archive, as an .xpkg file is.
func IsFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, tarMagicOffset+len(tarMagic))
	_, err = file.ReadAt(head, 0) // on macOS, a Read of /dev/stdin would take these bytes from the next reader
	return err == nil && isArchive(head)
}

// Open returns a path at which crd.Load finds what an .xpkg file holds.
func Open(file string) (path string, err error) {
	return hold(file, func() (io.ReadCloser, error) { return os.Open(file) })
}

// FromStream is Open for what can be read only once. That may also be plain CRDs.
func FromStream(name string, content []byte) (path string, err error) {
	if !isArchive(content) {
		return crd.Hold(name, crd.File{Name: name, Content: content}), nil
	}
	return hold(name, func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil })
}

func hold(name string, open tarball.Opener) (path string, err error) {
	content, err := fromArchive(open)
	if _, isExplained := errors.AsType[contentError](err); isExplained {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if err != nil {
		return "", fmt.Errorf("%s: this archive is damaged, or no package (%w); "+
			"name a file that crossplane xpkg build wrote", name, err)
	}
	return crd.Hold(name, crd.File{Name: name, Content: content}), nil
}

// fromArchive finds the base layer by a label in the config, since an archive keeps no annotations.
func fromArchive(open tarball.Opener) ([]byte, error) {
	image, err := imageIn(open)
	if err != nil {
		return nil, err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	all, err := image.Layers()
	if err != nil {
		return nil, err
	}
	if len(all) != len(config.RootFS.DiffIDs) {
		return nil, errDamaged
	}
	layers := make([]layer, len(all))
	for i, each := range all {
		layers[i] = layer{each, config.RootFS.DiffIDs[i].Hex}
		digest, err := each.Digest()
		if err != nil {
			return nil, err
		}
		if config.Config.Labels[annotationKey+":"+digest.String()] == baseLayer {
			return unpack(layers[i : i+1])
		}
	}
	return unpack(layers)
}

// imageIn allows for a project's archive, which has its functions beside its Configuration.
func imageIn(open tarball.Opener) (v1.Image, error) {
	images, err := tarball.LoadManifest(open)
	if err != nil {
		return nil, err
	}
	if len(images) < 2 {
		return tarball.Image(open, nil)
	}
	for _, image := range images {
		for _, text := range image.RepoTags {
			if tag, err := name.NewTag(text); err == nil && strings.HasSuffix(text, ":configuration") {
				return tarball.Image(open, &tag)
			}
		}
	}
	return nil, contentError("it has several images, and none has the tag configuration; save the package alone")
}
