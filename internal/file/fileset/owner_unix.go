//go:build unix

package fileset

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner asks for a change only if there is one, since some file systems refuse all.
func copyOwner(from fs.FileInfo, to *os.File) error {
	info, err := to.Stat()
	if err != nil {
		return err
	}
	want, _ := from.Sys().(*syscall.Stat_t)
	got, _ := info.Sys().(*syscall.Stat_t)
	if want.Uid == got.Uid && want.Gid == got.Gid {
		return nil
	}
	return to.Chown(int(want.Uid), int(want.Gid))
}
