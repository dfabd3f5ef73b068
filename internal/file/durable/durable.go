// Package durable makes files that hold the only copy of something.
package durable

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const partial = ".partial"

// Create makes NAME-TIME-NUMBER.EXTENSION, which only its owner can read, and returns once that is on the disk.
// Until it is whole, its name ends in .partial.
func Create(dir, name, extension string, write func(io.Writer) error) (path string, err error) {
	file, err := os.CreateTemp(dir, name+"-"+time.Now().UTC().Format("20060102T150405Z")+"-*"+extension+partial)
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriter(file)
	path = strings.TrimSuffix(file.Name(), partial)
	if err = errors.Join(write(buffered), buffered.Flush(), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	if err := syncFolder(filepath.Dir(path)); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}

// syncFolder makes a new file's name outlast a crash. Windows has no such call.
func syncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
