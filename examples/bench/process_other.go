//go:build !linux

package main

import "os"

// peakMemory is not called here: the parts that need it are skipped.
func peakMemory(*os.ProcessState) int64 { return 0 }
