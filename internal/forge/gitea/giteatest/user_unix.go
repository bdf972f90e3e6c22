//go:build unix

package giteatest

import (
	"os"
	"syscall"
)

// nobody is the account that runs Gitea when root runs the tests, because Gitea refuses to run as root.
const nobody = 65534

// unprivileged also gives the process a group of its own. An interrupt from the
// terminal then stops only the tests, and the supervisor lives to clean up.
func unprivileged() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true}
	if os.Getuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attributes
}

// handOver lets the account that runs Gitea write to a path.
func handOver(path string) error {
	if os.Getuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}
