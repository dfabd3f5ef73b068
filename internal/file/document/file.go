package document

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/convgen/convgen/internal/support/xslices"
)

// SizeLimit is the most that a file may hold, once decompressed.
const SizeLimit = 512 << 20

var errTooLarge = fmt.Errorf("it is larger than %d MiB; split it", SizeLimit>>20)

// Files lists the paths that are files, and the YAML and JSON files under those
// that are folders. It skips hidden files and folders, and lists each file once.
func Files(paths ...string) ([]string, error) {
	var files []string
	for _, root := range paths {
		found, err := FilesNamed(IsManifestName, root)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return xslices.Unique(files), nil
}

// FilesNamed is Files for one path, and other kinds of file. match gets a file's path.
func FilesNamed(match func(name string) bool, root string) (files []string, err error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, pathError(root, err)
	}
	if !info.IsDir() {
		return []string{filepath.Clean(root)}, nil
	}
	start := root + string(filepath.Separator) // so that a link to a folder is followed
	err = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		hidden := err == nil && path != start && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return pathError(path, err)
		case hidden && entry.IsDir():
			return filepath.SkipDir
		case !hidden && !entry.IsDir() && match(path):
			files = append(files, path)
		}
		return nil
	})
	return files, err
}

// IsManifestName reports whether a file's name ends as YAML or JSON files do.
func IsManifestName(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return slices.Contains([]string{".yaml", ".yml", ".json"}, extension)
}

// ReadFile returns a file's bytes as they are on disk.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, pathError(path, err)
	}
	defer file.Close()
	var size int64
	if info, err := file.Stat(); err == nil {
		size = info.Size()
	}
	if size > SizeLimit {
		return nil, pathError(path, errTooLarge)
	}
	return readSized(path, file, size)
}

// ReadAll reads a stream up to the size limit. The name is for errors.
func ReadAll(name string, reader io.Reader) ([]byte, error) {
	return readSized(name, reader, 0)
}

func readSized(name string, reader io.Reader, likelySize int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, likelySize+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(reader, SizeLimit+1))
	if err == nil && buffer.Len() > SizeLimit {
		err = errTooLarge
	}
	if err != nil {
		return nil, pathError(name, err)
	}
	return buffer.Bytes(), nil
}

// Text returns a file's content as UTF-8, without gzip or a byte order mark.
func Text(name string, content []byte) (string, error) {
	if bytes.HasPrefix(content, []byte{0x1f, 0x8b}) {
		reader, err := gzip.NewReader(bytes.NewReader(content))
		if err != nil {
			return "", pathError(name, err)
		}
		content, err = ReadAll(name, reader)
		if err != nil {
			return "", err
		}
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	if err != nil {
		return "", pathError(name, err)
	}
	return text, nil
}

func pathError(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
