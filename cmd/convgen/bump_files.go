package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/convgen/convgen/internal/format/lock"
	"github.com/convgen/convgen/pkg/migration/bump"
)

const (
	immutableFile = "immutable.yaml"
	lockUsage     = "the lock's `file`; unless given, it may also be in a folder right below, such as config"
)

func findLock(cmd *cobra.Command, file *string) (err error) {
	if !cmd.Flags().Changed("lock") {
		*file, err = lock.Find()
	}
	return err
}

// findImmutable takes the list beside the lock, unless the command line names its own source.
func findImmutable(cmd *cobra.Command, options *bump.Options) {
	beside := filepath.Join(filepath.Dir(options.Lock), immutableFile)
	if _, err := os.Lstat(beside); err != nil || options.Immutable != "" || options.TrustDescriptions {
		return
	}
	options.Immutable = beside
	if _, err := os.Stat(options.Lock); err != nil { // init has not put the file there
		fmt.Fprintln(cmd.ErrOrStderr(), "taking the immutable fields from", beside)
	}
}
