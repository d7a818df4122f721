package testcluster

import "syscall"

// endWithParent covers a test that times out or is killed, and so runs no cleanup.
func endWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
