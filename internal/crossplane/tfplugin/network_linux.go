package tfplugin

import (
	"os"
	"syscall"
)

// withoutNetwork puts a process in a network namespace of its own. Its socket is a file, and stays in reach.
func withoutNetwork() *syscall.SysProcAttr {
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: same(os.Getuid()),
		GidMappings: same(os.Getgid()),
	}
}
