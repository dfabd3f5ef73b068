package xpkg

import (
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/convgen/convgen/internal/support/xslices"
)

// The layer that has package.yaml has this annotation, with this value.
const (
	annotationKey = "io.crossplane.xpkg"
	baseLayer     = "base"
)

// contentError is about what a package holds. It quotes nothing that a registry has sent.
type contentError string

func (e contentError) Error() string { return string(e) }

const errNoImage contentError = "it is no Crossplane package, since it has no image; check the name"

func fromManifest(found *remote.Descriptor) ([]byte, error) {
	image, err := imageOf(found)
	if err != nil {
		return nil, err
	}
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	described := manifest.Layers
	isBase := func(layer v1.Descriptor) bool { return layer.Annotations[annotationKey] == baseLayer }
	if at := slices.IndexFunc(described, isBase); at >= 0 {
		described = described[at : at+1]
	}
	layers := make([]layer, len(described))
	for i, each := range described {
		if layers[i].Layer, err = image.LayerByDigest(each.Digest); err != nil {
			return nil, err
		}
	}
	return unpack(layers)
}

// imageOf takes linux/amd64 from an index, as Crossplane does. Every platform must have the same CRDs.
func imageOf(found *remote.Descriptor) (v1.Image, error) {
	if found.MediaType.IsSchema1() {
		return nil, errNoImage
	}
	if !found.MediaType.IsIndex() {
		return found.Image()
	}
	index, err := found.ImageIndex()
	if err != nil {
		return nil, err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	images := xslices.Filter(listed.Manifests, func(d v1.Descriptor) bool {
		isAttestation := d.Platform != nil && d.Platform.OS == "unknown"
		isExtension := d.Annotations[annotationKey] != ""
		return !isAttestation && !isExtension
	})
	if len(images) == 0 {
		return nil, errNoImage
	}
	at := slices.IndexFunc(images, func(d v1.Descriptor) bool {
		return d.Platform == nil || d.Platform.OS == "linux" && d.Platform.Architecture == "amd64"
	})
	return index.Image(images[max(at, 0)].Digest)
}
