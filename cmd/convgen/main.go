// Convgen lets a Crossplane provider change its CRDs without breaking its users.
// Run `convgen help` for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

const (
	exitClean = iota
	exitFindings
	exitFailure
)

// errFindings ends a command that did its job and has reported something.
var errFindings = errors.New("findings")

func main() {
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "convgen",
		Short: "Change a Crossplane provider's CRDs without breaking its users",
		Long: `convgen compares the versions of a provider's CRDs, derives one plan for each
kind, and does everything else from that plan.

Exit 0: clean. Exit 1: findings. Exit 2: it could not do the job.`,
		Version:           ownVersion(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: refuseEmptyPaths,
	}
	root.Flags().Bool("version", false, "print convgen's version")
	root.SetVersionTemplate("convgen {{.Version}}\n")
	root.SetFlagErrorFunc(seeHelp)
	root.AddCommand(generateCommand(), convertCommand(), serveCommand(), diffCommand(), checkCommand(), bumpCommand(),
		pruneCommand(), migrateCommand(), storageCommand(), planCommand(), versionCommand(), initCommand(), upgradeCommand())
	return root
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	var written outputs
	root.SetOut(written.watch(stdout))
	root.SetErr(written.watch(stderr))
	root.InitDefaultCompletionCmd()
	addCompletion(root)
	err := root.ExecuteContext(ctx)
	if lost := written.err(); lost != nil && (err == nil || errors.Is(err, errFindings)) {
		err = lost
	}
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	}
	const mostLines = 50
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], fmt.Sprintf("and %d more", len(lines)-mostLines))
	}
	for _, line := range lines {
		fmt.Fprintln(stderr, "convgen:", line)
	}
	return exitFailure
}

// untilStopped returns a context that ends on an interrupt or SIGTERM.
func untilStopped(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
}
