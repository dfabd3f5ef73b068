package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
)

const (
	memoryLimit = 512 << 20
	manifest    = "examples/rds/cluster/v1beta1/instance.yaml"
	generated   = "generated"
)

// changedCRDs lose a field after the commit that diff --base compares with.
var changedCRDs = []string{"ec2.aws.upbound.io_instances.yaml", "rds.aws.upbound.io_instances.yaml", "s3.aws.upbound.io_buckets.yaml"}

type commandCase struct {
	title  string
	target float64 // times schemadiff's speed; 0 for work that is not compared with it
	process
	best usage // the fastest round's times, and the most memory of any
}

func (p *provider) commandCases() []*commandCase {
	convgen := func(words ...string) []string { return slices.Concat([]string{p.convgen}, words) }
	oneManifest := func(command string) process {
		return process{convgen(command, "--crds", "crds", manifest), 0, "dbName: example"}
	}
	return []*commandCase{
		{title: "`diff`", target: 10, process: process{convgen("diff", "--crds", "crds"), 0, "list-to-object"}},
		{title: "`diff --base`, a git revision", target: 40, process: process{convgen("diff", "--crds", "next", "--base", "HEAD"), 1, "forProvider.region"}},
		{title: "`diff --base`, a folder", target: 40, process: process{convgen("diff", "--crds", "next", "--base", "crds"), 1, "forProvider.region"}},
		{title: "`generate`", target: 4, process: process{convgen("generate", "--crds", "crds", "--out", generated), 0, "files changed"}},
		{title: "`generate --stamp --verify`, nothing stamped yet", target: 4, process: process{convgen("generate", "--crds", "crds", "--out", generated, "--stamp", "--verify"), 1, ".yaml: stale"}},
		{title: "`convert`, one manifest", process: oneManifest("convert")},
		{title: "`migrate`, one manifest", process: oneManifest("migrate")},
	}
}

func (p *provider) benchCommands(out io.Writer, rounds int) error {
	schemadiff := filepath.Join(p.dir, "schemadiff")
	if _, err := run("", "go", "build", "-o", schemadiff, "github.com/crossplane/upjet/v2/cmd/schemadiff"); err != nil {
		return err
	}
	if err := p.startNextRelease(); err != nil {
		return err
	}
	cases := p.commandCases()
	for round := range rounds {
		log.Printf("commands: round %d of %d", round+1, rounds)
		for _, c := range cases {
			took, err := c.measure(p.dir)
			if err = errors.Join(err, os.RemoveAll(filepath.Join(p.dir, generated))); err != nil {
				return err
			}
			if round == 0 || took.wall < c.best.wall {
				c.best.wall, c.best.cpu = took.wall, took.cpu
			}
			c.best.memory = max(c.best.memory, took.memory)
		}
	}
	log.Print("commands: schemadiff")
	upjet, err := process{words: []string{schemadiff, "--crd-dir", "crds", "--out", "changes.json"}}.measure(p.dir)
	if err != nil {
		return err
	}
	rows := [][]string{
		{"work", "time", "CPU time", "peak memory", "times schemadiff's speed", "at least"},
		{"upjet's schemadiff", duration(upjet.wall), duration(upjet.cpu), mebibytes(upjet.memory), "1", ""},
	}
	for _, c := range cases {
		var speed, target string
		if c.target > 0 {
			speed, target = atLeast(ratio(upjet.wall, c.best.wall), c.target), fmt.Sprint(c.target)
		}
		memory := judged(mebibytes(c.best.memory), c.best.memory < memoryLimit)
		rows = append(rows, []string{c.title, duration(c.best.wall), duration(c.best.cpu), memory, speed, target})
	}
	fmt.Fprint(out, "## Commands\n\n")
	printTable(out, rows)
	return nil
}

// startNextRelease commits a copy of the CRDs, and then changes a few of its files.
func (p *provider) startNextRelease() error {
	next := filepath.Join(p.dir, "next")
	if err := os.CopyFS(next, os.DirFS(filepath.Join(p.dir, "crds"))); err != nil {
		return err
	}
	git := []string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.org", "-c", "commit.gpgsign=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	for _, words := range [][]string{{"init"}, {"add", "next"}, {"commit", "--no-verify", "-m", "Release"}} {
		if _, err := run(p.dir, slices.Concat(git, words)...); err != nil {
			return err
		}
	}
	for _, name := range changedCRDs {
		content, err := os.ReadFile(filepath.Join(next, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(next, name), bytes.ReplaceAll(content, []byte(" region:\n"), []byte(" location:\n")), 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
