package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// benchCase is one piece of work, and the least that a round of it took.
type benchCase struct {
	name  string
	run   func() error
	time  time.Duration
	bytes int64
}

// onOneCore ends the name of a case that gets one core. The others get two.
const onOneCore = ", one core"

// comparison is a row: a case of convgen's, and what it is held against.
type comparison struct {
	title, ours, other string
	target             float64 // 0 for none
}

var (
	besideUpjet = []comparison{
		{"typed conversion up, small", "typed up, small", "upjet up, small", 0},
		{"typed conversion up, typical", "typed up, typical", "upjet up, typical", 50},
		{"typed conversion down, typical", "typed down, typical", "upjet down, typical", 50},
		{"typed conversion up, large", "typed up, large", "upjet up, large", 0},
		{"a provider's `ConvertTo`, typical", "ConvertTo, typical", "upjet up, typical", 60},
		{"a provider's `ConvertFrom`, typical", "ConvertFrom, typical", "upjet down, typical", 60},
		{"`ConvertTo` without `generate --apis`", "ConvertTo by JSON, typical", "upjet up, typical", 0},
		{"`ConvertFrom` without `generate --apis`", "ConvertFrom by JSON, typical", "upjet down, typical", 0},
		{"review of one object, typical", "review, 1 typical", "upjet review, 1 typical", 50},
		{"review of 500 typical objects, two cores", "review, 500 typical", "upjet review, 500 typical", 100},
		{"the same on one core", "review, 500 typical" + onOneCore, "upjet review, 500 typical" + onOneCore, 65},
	}
	besideTheLeast = []comparison{
		{"typed conversion up, to DeepCopy", "typed up, typical", "DeepCopy, typical", 2},
		{"typed conversion down, to DeepCopy", "typed down, typical", "DeepCopy, typical", 2},
		{"review of 500 up on one core, to `json.Valid` on that body", "review, 500 typical" + onOneCore, "json.Valid, 500 typical", 2},
		{"review of 500 down, to the same", "review down, 500 typical" + onOneCore, "json.Valid, 500 typical", 2},
		{"review of 500 with a `cel` rule on a value, to one without", "review with CEL on a value, 500 typical", "review, 500 typical", 2},
		{"the same, with a rule on a block", "review with CEL on a block, 500 typical", "review, 500 typical", 2},
		{"the same, with a rule that loops over ten tags", "review with CEL on a map, 500 typical", "review, 500 typical", 0},
	}
	tenfold = []comparison{
		{"objects in a review", "review, 5000 typical", "review, 500 typical", 12},
		{"items in a list, in a review", "review, 1 ten times as large", "review, 1 large", 12},
		{"items in a list, typed", "typed up, ten times as large", "typed up, large", 12},
	}
)

func benchConversions(out io.Writer, rounds int) error {
	subjects, err := theSubjects()
	if err != nil {
		return err
	}
	cases := subjects.cases()
	// The cases take turns, so that a busy moment slows none of them in every round.
	for round := range rounds {
		log.Printf("conversions: round %d of %d", round+1, rounds)
		for _, c := range cases {
			if err := c.measure(); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	printConversions(out, cases)
	return nil
}

func (c *benchCase) measure() error {
	// A large input's round must span many collections, or it matters how many it happens to meet.
	length := "200ms"
	if strings.Contains(c.name, "500") ||
		slices.ContainsFunc(tenfold, func(row comparison) bool { return c.name == row.ours || c.name == row.other }) {
		length = "1s"
	}
	cores := 2
	if strings.HasSuffix(c.name, onOneCore) {
		cores = 1
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	err := flag.Set("test.benchtime", length)
	result := testing.Benchmark(func(b *testing.B) {
		for i := 0; i < 2 && err == nil; i++ {
			err = c.run() // pooled memory grows to the object's size once, as in a server that has been up for a while
		}
		for b.Loop() {
			if failure := c.run(); failure != nil {
				err = failure
			}
		}
	})
	took, allocated := time.Duration(result.NsPerOp()), result.AllocedBytesPerOp()
	if c.time == 0 {
		c.time, c.bytes = took, allocated
	}
	c.time, c.bytes = min(c.time, took), min(c.bytes, allocated)
	return err
}

func printConversions(out io.Writer, cases []*benchCase) {
	byName := map[string]*benchCase{}
	for _, c := range cases {
		byName[c.name] = c
	}
	table := func(rows []comparison, head []string, cells func(ours, other *benchCase, target float64) []string) {
		lines := [][]string{head}
		for _, row := range rows {
			target := ""
			if row.target > 0 {
				target = fmt.Sprint(row.target)
			}
			lines = append(lines, slices.Concat([]string{row.title}, cells(byName[row.ours], byName[row.other], row.target), []string{target}))
		}
		printTable(out, lines)
	}
	fmt.Fprint(out, "## Conversions\n\n")
	table(besideUpjet, []string{"work", "convgen", "upjet", "times as fast", "at least"}, func(ours, upjet *benchCase, target float64) []string {
		return []string{duration(ours.time), duration(upjet.time), atLeast(ratio(upjet.time, ours.time), target)}
	})
	table(besideTheLeast, []string{"against the least that it could cost", "ratio", "at most"}, func(ours, least *benchCase, target float64) []string {
		return []string{atMost(ratio(ours.time, least.time), target)}
	})
	table(tenfold, []string{"ten times as much", "time", "bytes allocated", "at most"}, func(more, less *benchCase, target float64) []string {
		return []string{atMost(ratio(more.time, less.time), target), atMost(ratio(more.bytes, less.bytes), target)}
	})
}
