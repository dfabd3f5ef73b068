//go:build !unix

package fileset

import (
	"io/fs"
	"os"
)

// copyOwner does nothing on Windows, where a new file inherits its folder's permissions.
func copyOwner(fs.FileInfo, *os.File) error { return nil }
