package xpkg

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// CacheVariable names the cache's folder, in place of convgen in the user's cache.
const CacheVariable = "CONVGEN_CACHE_DIR"

// partialPrefix starts the name of a file that is being written.
const partialPrefix = ".partial-"

// entryFolder is a package's own.
func entryFolder(digest string) (string, error) {
	root := os.Getenv(CacheVariable)
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", err
		}
		root = filepath.Join(user, "convgen")
	}
	return filepath.Abs(filepath.Join(root, "packages", strings.Replace(digest, ":", "-", 1)))
}

// entryName is a hash of the digest and the content. So it shows damage, and a file of another package.
func entryName(digest string, content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, io.MultiReader(strings.NewReader(digest), content))
	return fmt.Sprintf("%x.yaml", hash.Sum(nil)), err
}

func cached(digest string) (path string, ok bool) {
	folder, err := entryFolder(digest)
	if err != nil {
		return "", false
	}
	entries, _ := os.ReadDir(folder) // what cannot be read is pulled again
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); entry.Type().IsRegular() && isIntact(digest, path) {
			return path, true
		}
	}
	return "", false
}

func isIntact(digest, path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	name, err := entryName(digest, file)
	return err == nil && name == filepath.Base(path)
}

// store needs no lock: two runs rename the same bytes to the same name. Only
// the user can read the result, since the package may be a private one.
func store(digest string, content []byte) (path string, ok bool) {
	folder, err := entryFolder(digest)
	if err != nil || os.MkdirAll(folder, 0o700) != nil {
		return "", false
	}
	file, err := os.CreateTemp(folder, partialPrefix)
	if err != nil {
		return "", false
	}
	name, _ := entryName(digest, bytes.NewReader(content)) // reading memory cannot fail
	path = filepath.Join(folder, name)
	_, err = file.Write(content)
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), path) != nil {
		_ = os.Remove(file.Name()) // no run takes it for an entry
		return "", false
	}
	removePartial(folder)
	return path, true
}

// removePartial clears what killed runs have left. A live run that loses its file goes on from memory.
func removePartial(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), partialPrefix) {
			_ = os.Remove(filepath.Join(folder, entry.Name())) // it only takes up room
		}
	}
}
