package crd

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"sync"
)

// Releases reads a release's CRDs and then an earlier one's. Few files differ
// between two releases, and it parses the others once. The zero value is ready.
type Releases struct {
	mutex sync.Mutex
	known map[string][]*CRD // by git's ID of the file's content
}

// Load is the package's Load.
func (r *Releases) Load(paths ...string) ([]*CRD, error) {
	return load(paths, r.parse)
}

// LoadEarlier reads the CRDs at the path base, or else those that the paths held at that git revision.
func (r *Releases) LoadEarlier(base string, paths ...string) ([]*CRD, error) {
	if _, missing := os.Stat(base); missing == nil || isHeld(base) {
		return r.Load(base)
	}
	if at := slices.IndexFunc(paths, isHeld); at >= 0 {
		return nil, fmt.Errorf("%s is no path, and git has no earlier revision of %s; "+
			"name the earlier release's package, file or folder", base, NameOf(paths[at]))
	}
	return r.loadRevision(base, paths)
}

func (r *Releases) parse(file string, content []byte) ([]*CRD, error) {
	id := blobID(content)
	if crds, ok := r.recall(id, file); ok {
		return crds, nil
	}
	crds, err := parse(file, content)
	if err != nil {
		return nil, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.known == nil {
		r.known = map[string][]*CRD{}
	}
	r.known[id] = crds
	return crds, nil
}

// recall returns the CRDs of a content that was parsed before, as those of another file.
func (r *Releases) recall(id, file string) (crds []*CRD, ok bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	known, ok := r.known[id]
	for _, c := range known {
		moved := &CRD{
			Document: c.Document, Name: c.Name, Group: c.Group, Kind: c.Kind, Versions: c.Versions,
			Stamps: c.Stamps, Derived: c.Derived, XRD: c.XRD, InXRD: c.InXRD, managed: c.managed,
		}
		moved.File, crds = file, append(crds, moved)
	}
	return crds, ok
}

// blobID is how git names a content. Where it uses SHA-256 no ID is known, and every file is read.
func blobID(content []byte) string {
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(content))
	hash.Write(content)
	return hex.EncodeToString(hash.Sum(nil))
}
