package fileset

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

// staging is the files that are ready to take their places, and the folders that were made for them.
type staging struct {
	files   []staged
	folders []string
}

type staged struct {
	target, temporary string
	// content is set if the target must be overwritten, since a rename would make it another kind of file.
	content []byte
}

func (s *staging) add(path string, content []byte) error {
	if isStream(path) {
		s.files = append(s.files, staged{target: path, content: content})
		return nil
	}
	target := Target(path)
	if err := s.makeFolder(filepath.Dir(target)); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(target), temporaryPrefix(target)+"-*")
	if err != nil {
		return err
	}
	next, mode := staged{target: target, temporary: file.Name()}, fs.FileMode(0o644)
	_, err = file.Write(content)
	if old, missing := os.Stat(target); missing == nil {
		mode = old.Mode()
		if copyOwner(old, file) != nil { // only root may give a file away
			next.content, err = content, errors.Join(err, checkWritable(target))
		}
	}
	s.files = append(s.files, next)
	return errors.Join(err, file.Chmod(mode), file.Close())
}

func checkWritable(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("%w; replacing it would change its owner or group, and only they can allow that", err)
	}
	return file.Close()
}

func (s *staging) makeFolder(folder string) error {
	for dir := folder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		s.folders = append(s.folders, dir)
	}
	return os.MkdirAll(folder, 0o755)
}

func (f *staged) commit() error {
	if f.content == nil {
		return os.Rename(f.temporary, f.target)
	}
	_ = os.Remove(f.temporary) // it has held the room on the disk
	return os.WriteFile(f.target, f.content, 0o644)
}

// clear removes what has not taken its place.
func (s *staging) clear() {
	for _, file := range s.files {
		_ = os.Remove(file.temporary) // it is gone if it was renamed
	}
	slices.Sort(s.folders)
	for _, folder := range slices.Backward(s.folders) {
		_ = os.Remove(folder) // only an empty one goes
	}
	*s = staging{}
}

// temporaryPrefix stands for the file's name, which may be too long to add to.
func temporaryPrefix(target string) string {
	sum := sha256.Sum256([]byte(filepath.Base(target)))
	return fmt.Sprintf(".convgen-%x", sum[:8])
}

// removeLeftovers spares what is staged for other files, since a run for those may be under way.
func removeLeftovers(paths []string) {
	for folder, targets := range xslices.GroupBy(xslices.Map(paths, Target), filepath.Dir) {
		prefixes := xslices.GroupBy(targets, temporaryPrefix)
		entries, _ := os.ReadDir(folder) // it need not exist yet
		for _, entry := range entries {
			name := entry.Name()
			if prefixes[name[:max(strings.LastIndexByte(name, '-'), 0)]] != nil {
				_ = os.Remove(filepath.Join(folder, name)) // staging says so if the folder is read-only
			}
		}
	}
}
