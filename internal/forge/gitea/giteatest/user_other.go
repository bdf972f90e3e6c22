//go:build !unix

package giteatest

import "syscall"

func unprivileged() *syscall.SysProcAttr { return nil }

func handOver(string) error { return nil }

func withinReach(program, _ string) (string, error) { return program, nil }
