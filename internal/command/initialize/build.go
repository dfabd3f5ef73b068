package initialize

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path"
	"strings"
)

const tidy = "go mod tidy"

// Commands returns what has to run once the files are written: none, if the provider had all that it needs.
func (a *Adoption) Commands() []string {
	if len(a.Files) == 0 && (exists(immutableFile) || !exists(immutableFolder)) {
		return nil
	}
	commands := []string{tidy}
	if exists(path.Join(path.Dir(a.module.source.path), "vendor/modules.txt")) {
		commands = append(commands, "go mod vendor")
	}
	if !exists(immutableFile) && (exists(immutableFolder) || a.Files[immutableFolder+"/main.go"] != nil) {
		commands = append(commands, "go run ./"+immutableFolder)
	}
	return commands
}

// Build runs the commands, and shows them and their output in log.
func (a *Adoption) Build(ctx context.Context, log io.Writer) error {
	commands := a.Commands()
	for i, line := range commands {
		fmt.Fprintln(log, line)
		words := strings.Fields(line)
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		command.Stdout, command.Stderr = log, log
		if err := command.Run(); err != nil {
			left := commands[i:]
			if a.HasConverters() {
				left = append(left, "convgen init --write")
			}
			return fmt.Errorf("%s: %w; the edits are written, so mend that and run: %s%s",
				line, err, strings.Join(left, " && "), a.hintFor(line))
		}
	}
	return nil
}

func (a *Adoption) hintFor(failed string) string {
	if failed != tidy || a.module.replaced(convgenModule) != nil {
		return ""
	}
	return "\nIf Go cannot fetch convgen, first run: go mod edit -replace " + convgenModule + "=<its checkout>"
}

// Next returns the commands that bump the provider.
func (a *Adoption) Next() string {
	return "go tool convgen bump" + a.steps.crdsFlag() + " && make generate"
}
