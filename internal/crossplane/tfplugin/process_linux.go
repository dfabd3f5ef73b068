package tfplugin

import (
	"os"
	"syscall"
)

// endingWithParent is for a parent that is killed, or panics: a provider never ends by itself.
func endingWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// withoutNetwork also puts a process in a network namespace of its own. Its socket is a file, and stays in reach.
func withoutNetwork() *syscall.SysProcAttr {
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	attributes := endingWithParent()
	attributes.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET
	attributes.UidMappings, attributes.GidMappings = same(os.Getuid()), same(os.Getgid())
	return attributes
}
