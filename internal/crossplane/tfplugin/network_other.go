//go:build !linux

package tfplugin

import "syscall"

func withoutNetwork() *syscall.SysProcAttr { return nil }
