//go:build !linux

package tfplugin

import "syscall"

func endingWithParent() *syscall.SysProcAttr { return nil }

func withoutNetwork() *syscall.SysProcAttr { return nil }
