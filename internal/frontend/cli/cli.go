// Package cli is pullgate's command line. Each command parses its flags, calls
// a job and prints: results on stdout, progress and notes on stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"pullgate/internal/load"
)

// The exit statuses. exitWait is gh's own code for pending checks.
const (
	exitGood        exitStatus = 0
	exitFix         exitStatus = 1
	exitError       exitStatus = 2
	exitAuth        exitStatus = 4
	exitWait        exitStatus = 8
	exitInterrupted exitStatus = 130
)

// An exitStatus is returned as an error by a command that has said all it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// worse returns the status that matters more.
func (s exitStatus) worse(other exitStatus) exitStatus {
	for _, status := range []exitStatus{exitError, exitFix, exitWait} {
		if s == status || other == status {
			return status
		}
	}
	return exitGood
}

// Main runs the command line and returns its exit status.
func Main() int {
	paceCollector()
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	// A second Ctrl-C ends the process even while it is cleaning up.
	context.AfterFunc(ctx, stop)

	console := newConsole()
	err := newRoot(console).ExecuteContext(ctx)
	console.clearProgress()
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if ctx.Err() != nil {
		return int(exitInterrupted)
	}
	console.say("pullgate: ", err.Error())
	if load.Unauthenticated(err) {
		return int(exitAuth)
	}
	return int(exitError)
}

// stopSignals include a terminal that closes, as checks and agents have process
// groups of their own and would outlive it. Listening would undo nohup.
func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// surviveClosedPipe keeps a closed pipe, as after `2>&1 | head`, from ending the
// process while it has a clone or a child to clean up. Ignoring the signal would pass to the children.
func surviveClosedPipe() (done func()) {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGPIPE)
	return func() { signal.Stop(caught) }
}

// Commands returns the tree of commands, from which a release makes its man pages and completions.
func Commands() *cobra.Command { return newRoot(newConsole()) }

func newRoot(console *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "pullgate",
		Short: "Say whether a pull request can merge, and who has to act",
		Long: `pullgate stands between a pull request and the main branch. It says whether a
pull request can merge, reviews and repairs its code, and merges it when it passes.
It works with GitHub, Gitea and Forgejo. Whatever it cannot read never counts as a pass.

For GitHub, set GH_TOKEN or run "gh auth login".
For Gitea or Forgejo, set GITEA_URL and GITEA_TOKEN.

Exit status: 0 good, 1 needs fixing, 8 wait, 2 error, 4 no valid token.`,
		Example: `  pullgate demo         see it work, with no token
  pullgate ready 123    can pull request 123 merge?
  pullgate init         set it up for this repository`,
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", fmt.Sprintf(".FlagUsagesWrapped %d ", console.terminal.Width)))
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w: see `%s --help`", err, command.CommandPath())
	})
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID, command.Args = title, explained(command.Args)
		}
		root.AddCommand(commands...)
	}
	group("Jobs", newReady(console), newInbox(console), newMerge(console), newCheck(console), newReview(console), newFix(console), newTriage(console))
	group("Set-up and history", newDemo(console), newInit(console), newDoctor(console), newConfig(console),
		newReplay(console), newStats(console), newSnapshot(console))
	group("Other ways to run", newAction(console), newPrePush(console), newMCP(console), newServe())
	return root
}

// explained rewords cobra's complaint about too many arguments.
func explained(accepts cobra.PositionalArgs) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if accepts == nil || accepts(command, args) == nil {
			return nil
		}
		return fmt.Errorf("too many arguments: the usage is `%s`", command.UseLine())
	}
}
