//go:build unix

package giteatest

import (
	"os"
	"path/filepath"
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

// withinReach returns a path of the program that the account can run. For root
// that is a copy in dir, since the original may lie in root's home.
func withinReach(program, dir string) (string, error) {
	if os.Getuid() != 0 {
		return program, nil
	}
	data, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	copied := filepath.Join(dir, "gitea")
	// A child that is forked meanwhile would hold the file open, and it could then not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return copied, os.WriteFile(copied, data, 0o755)
}
