package xpkg

import (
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

// entryFolder is a package's own. The file in it is named by its content's hash, which shows any damage.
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

func entryName(sum []byte) string { return fmt.Sprintf("%x.yaml", sum) }

func cached(digest string) (path string, ok bool) {
	folder, err := entryFolder(digest)
	if err != nil {
		return "", false
	}
	entries, _ := os.ReadDir(folder) // what cannot be read is pulled again
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); entry.Type().IsRegular() && isIntact(path) {
			return path, true
		}
	}
	return "", false
}

func isIntact(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && filepath.Base(path) == entryName(hash.Sum(nil))
}

// store needs no lock: two runs rename the same bytes to the same name. Only
// the user can read the result, since the package may be a private one.
func store(digest string, content []byte) (path string, ok bool) {
	folder, err := entryFolder(digest)
	if err != nil || os.MkdirAll(folder, 0o700) != nil {
		return "", false
	}
	file, err := os.CreateTemp(folder, ".partial-")
	if err != nil {
		return "", false
	}
	sum := sha256.Sum256(content)
	path = filepath.Join(folder, entryName(sum[:]))
	_, err = file.Write(content)
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), path) != nil {
		_ = os.Remove(file.Name()) // no run takes it for an entry
		return "", false
	}
	return path, true
}
