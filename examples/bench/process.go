package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// usage is what a whole process took.
type usage struct {
	wall, cpu time.Duration
	memory    int64 // the peak of its resident bytes
}

// process is a command, and the signs that it did its work.
type process struct {
	words    []string
	exitCode int
	prints   string
}

func (p process) measure(dir string) (usage, error) {
	var output, complaint bytes.Buffer
	command := exec.Command(p.words[0], p.words[1:]...)
	command.Dir, command.Stdout, command.Stderr = dir, &output, &complaint
	start := time.Now()
	err := command.Run()
	wall, state := time.Since(start), command.ProcessState
	if state == nil {
		return usage{}, err
	}
	if state.ExitCode() != p.exitCode || !bytes.Contains(output.Bytes(), []byte(p.prints)) {
		return usage{}, fmt.Errorf("%s should print %q and exit %d, and gave %s:\n%.500s\n%.2000s", strings.Join(p.words, " "), p.prints, p.exitCode, state, &output, &complaint)
	}
	return usage{wall, state.UserTime() + state.SystemTime(), peakMemory(state)}, nil
}
