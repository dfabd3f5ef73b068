package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// footprint is what a build of testdata/linking costs. Times are nanoseconds, and the rest bytes.
type footprint struct {
	size, startUp  int64
	idle, idleHeap int64
	used           int64 // resident, once every kind has been converted
}

func (p *provider) benchLinking(out io.Writer, rounds int) error {
	log.Print("linking: building three programs")
	binaries, err := p.buildPrograms()
	if err != nil {
		return err
	}
	var samples [3][]footprint
	for range 10 * rounds {
		for i, binary := range binaries {
			sample, err := measureFootprint(binary)
			if err != nil {
				return fmt.Errorf("%s: %w", binary, err)
			}
			samples[i] = append(samples[i], sample)
		}
	}
	rows := [][]string{{"cost", "without", "with", "more", "with CEL", "more again"}}
	add := func(title string, format func(int64) string, pick func(footprint) int64) {
		row := []string{title, format(median(samples[0], pick))}
		for i := 1; i < len(samples); i++ {
			before, now := median(samples[i-1], pick), median(samples[i], pick)
			more := "none"
			if now > before {
				more = format(now - before)
			}
			row = append(row, format(now), more)
		}
		rows = append(rows, row)
	}
	add("binary", mebibytes, func(f footprint) int64 { return f.size })
	add("start-up", func(n int64) string { return duration(time.Duration(n)) }, func(f footprint) int64 { return f.startUp })
	add("resident memory, idle", mebibytes, func(f footprint) int64 { return f.idle })
	add("live heap, idle", mebibytes, func(f footprint) int64 { return f.idleHeap })
	add("resident memory, once every kind has been converted", mebibytes, func(f footprint) int64 { return f.used })
	fmt.Fprint(out, "## Linking\n\n")
	printTable(out, rows)
	return nil
}

func median(samples []footprint, pick func(footprint) int64) int64 {
	sorted := slices.SortedFunc(slices.Values(samples), func(a, b footprint) int { return cmp.Compare(pick(a), pick(b)) })
	return pick(sorted[len(sorted)/2])
}

// buildPrograms returns the program without the generated package, the one with it, and one with CEL too.
func (p *provider) buildPrograms() (binaries [3]string, err error) {
	module := filepath.Join(p.dir, "linking")
	if err := p.writeModule(module, "linking"); err != nil {
		return binaries, err
	}
	config := filepath.Join(module, "convgen.yaml")
	if err := writeWithoutCEL(filepath.Join(p.dir, "convgen.yaml"), config); err != nil {
		return binaries, err
	}
	out := filepath.Join(module, "conversions")
	if _, err := run(p.dir, p.convgen, "generate", "--crds", "crds", "--config", config, "--out", out); err != nil {
		return binaries, err
	}
	for i, tag := range []string{"without", "with", "with,cel"} {
		binaries[i] = filepath.Join(module, tag)
		if _, err := run(module, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-tags", tag, "-o", binaries[i], "."); err != nil {
			return binaries, err
		}
	}
	return binaries, nil
}

// writeWithoutCEL copies a config without the entries that have a cel rule, for which generated code links CEL.
func writeWithoutCEL(from, to string) error {
	config, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	hasCEL := func(entry string) bool { return strings.Contains(entry, "- cel:") }
	entries := slices.DeleteFunc(strings.SplitAfter(string(config), "\n\n"), hasCEL)
	return os.WriteFile(to, []byte(strings.Join(entries, "")), 0o600)
}

// writeModule makes a module of a program in testdata, with the examples' requirements.
func (p *provider) writeModule(dir, program string) error {
	examples := filepath.Join(p.checkout, "examples")
	err := errors.Join(os.CopyFS(dir, os.DirFS(filepath.Join(examples, "bench", "testdata", program))),
		copyFile(filepath.Join(examples, "go.mod"), dir), copyFile(filepath.Join(examples, "go.sum"), dir))
	if err == nil {
		_, err = run(dir, "go", "mod", "edit", "-module", "example.org/provider", "-replace", convgenModule+"="+p.checkout)
	}
	return err
}

func measureFootprint(binary string) (f footprint, err error) {
	info, err := os.Stat(binary)
	if err != nil {
		return f, err
	}
	command := exec.Command(binary)
	command.Stderr = os.Stderr
	output, err := command.StdoutPipe()
	if err != nil {
		return f, err
	}
	start := time.Now()
	if err := command.Start(); err != nil {
		return f, err
	}
	reader := bufio.NewReader(output)
	_, notReady := reader.ReadString('\n')
	f.size, f.startUp = info.Size(), int64(time.Since(start))
	_, err = fmt.Fscan(reader, &f.idle, &f.idleHeap, &f.used)
	return f, errors.Join(notReady, err, command.Wait())
}
