package document

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// SizeLimit is the most that a file may hold, once decompressed.
const SizeLimit = 512 << 20

var errTooLarge = fmt.Errorf("it is larger than %d MiB; split it", SizeLimit>>20)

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

func readSized(name string, reader io.Reader, likelySize int64) (content []byte, err error) {
	reader = io.LimitReader(reader, SizeLimit+1)
	if likelySize == 0 {
		content, err = io.ReadAll(reader) // it wastes less than a buffer that doubles
	} else {
		buffer := bytes.NewBuffer(make([]byte, 0, likelySize+bytes.MinRead))
		_, err = buffer.ReadFrom(reader)
		content = buffer.Bytes()
	}
	if err == nil && len(content) > SizeLimit {
		err = errTooLarge
	}
	if err != nil {
		return nil, pathError(name, err)
	}
	return content, nil
}

// Text returns a file's content as UTF-8, without gzip or a byte order mark.
func Text(name string, content []byte) (text string, err error) {
	if bytes.HasPrefix(content, []byte{0x1f, 0x8b}) {
		content, err = gunzip(content)
	}
	if err == nil && len(content) > 0 && content[0] >= utf8.RuneSelf { // as every mark starts
		content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	}
	if err != nil {
		return "", pathError(name, err)
	}
	return string(content), nil
}

// gunzip measures first, so that a refusal costs no memory.
func gunzip(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(io.Discard, io.LimitReader(reader, SizeLimit+1))
	if size > SizeLimit {
		return nil, errTooLarge
	}
	if err := cmp.Or(err, reader.Reset(bytes.NewReader(packed))); err != nil {
		return nil, err
	}
	content := make([]byte, size)
	_, err = io.ReadFull(reader, content)
	return content, err
}

func pathError(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
