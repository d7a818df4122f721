//go:build !linux

package testcluster

import "syscall"

// endWithParent asks for nothing: only Linux offers it.
func endWithParent() *syscall.SysProcAttr { return nil }
