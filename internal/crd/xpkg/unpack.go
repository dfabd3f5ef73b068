package xpkg

import (
	"archive/tar"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const (
	streamFile = "package.yaml"
	// streamLimit is as much of it as Crossplane reads.
	streamLimit = 200 << 20
	// unpackLimit is for all that is passed over on the way, such as the provider's binary.
	unpackLimit = 4 << 30
	// whiteoutLimit bounds the bytes of names that are kept in memory.
	whiteoutLimit = 16 << 20
)

const (
	errNoStream contentError = "it is no Crossplane package, since it has no " + streamFile + "; check the name"
	errDamaged  contentError = "a layer is damaged, or does not match its digest; " +
		"try again, and then have the package built and published anew"
	errTooMuch contentError = "its layers unpack to more than any package needs; " +
		"build it with crossplane xpkg build, which marks the layer that has the CRDs"
)

type layer struct {
	v1.Layer
	// diffID is the digest of what it unpacks to. A registry's layer needs none: reading it to its end verifies it.
	diffID string
}

// search looks through layers, from the top one down, for the file that flattening them would leave.
type search struct {
	room, roomForNames int64
	// removed are the paths that a higher layer has deleted.
	removed map[string]bool
}

// unpack writes nothing to disk. The library's flattening verifies nothing unless it is read to its end,
// which would download the provider's binary. This finishes the layer that has the file, and reads none below.
func unpack(layers []layer) ([]byte, error) {
	s := search{room: unpackLimit, roomForNames: whiteoutLimit, removed: map[string]bool{}}
	for _, l := range slices.Backward(layers) {
		if content, err := s.inLayer(l); err != nil || content != nil {
			return content, err
		}
	}
	return nil, errNoStream
}

func (s *search) inLayer(l layer) ([]byte, error) {
	stream, err := l.Uncompressed()
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	hash := sha256.New()
	bounded := &io.LimitedReader{R: io.TeeReader(stream, hash), N: s.room}
	content, err := s.inArchive(tar.NewReader(bounded))
	if err == nil {
		_, err = io.Copy(io.Discard, bounded)
	}
	switch s.room = bounded.N; {
	case s.room == 0:
		return nil, errTooMuch
	case err != nil:
		return nil, err
	case l.diffID != "" && l.diffID != hex.EncodeToString(hash.Sum(nil)):
		return nil, errDamaged
	}
	return content, nil
}

// inArchive takes the first package.yaml in any folder, as Crossplane does.
func (s *search) inArchive(archive *tar.Reader) ([]byte, error) {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		folder, file := path.Split(path.Join("/", header.Name))
		if deleted, ok := strings.CutPrefix(file, ".wh."); ok {
			s.removed[folder+deleted] = true
			if s.roomForNames -= int64(len(header.Name)); s.roomForNames < 0 {
				return nil, errTooMuch
			}
		}
		if file != streamFile || s.isRemoved(folder+file) {
			continue
		}
		if header.Size > streamLimit {
			return nil, contentError(fmt.Sprintf("its %s is larger than the %d MiB that Crossplane reads; "+
				"split the package", streamFile, streamLimit>>20))
		}
		content := make([]byte, header.Size)
		_, err = io.ReadFull(archive, content)
		return content, err
	}
}

func (s *search) isRemoved(name string) bool {
	return name != "/" && (s.removed[name] || s.isRemoved(path.Dir(name)))
}
