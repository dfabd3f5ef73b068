// Command bench measures convgen beside upjet's own conversion chain and webhook,
// on the same objects in one run. It prints times, and the ratios between them.
package main

//go:generate go tool controller-gen object crd:allowDangerousTypes=true paths=./apis/... output:crd:dir=package/crds
//go:generate go tool convgen generate --apis apis --stamp

import (
	"flag"
	"fmt"
	"log"
	"os"
	"testing"
	"text/tabwriter"
	"time"
)

func main() {
	testing.Init()
	rounds := flag.Int("rounds", 5, "how often each case is measured; the fastest round counts")
	flag.Parse()
	if err := flag.Set("test.benchtime", "200ms"); err != nil {
		log.Fatal(err)
	}
	subjects, err := newSubjects()
	if err != nil {
		log.Fatal(err)
	}
	all := subjects.cases()
	measure(all, *rounds)
	report(all)
}

// benchCase is one piece of work, and its fastest round.
type benchCase struct {
	name          string
	run           func() error
	time          time.Duration
	bytes, allocs int64
}

// measure takes the cases in turn, so that a busy moment slows none of them in every round.
func measure(cases []*benchCase, rounds int) {
	for range rounds {
		for _, c := range cases {
			result := testing.Benchmark(func(b *testing.B) {
				for b.Loop() {
					if err := c.run(); err != nil {
						log.Fatalf("%s: %v", c.name, err)
					}
				}
			})
			if took := time.Duration(result.NsPerOp()); c.time == 0 || took < c.time {
				c.time, c.bytes, c.allocs = took, result.AllocedBytesPerOp(), result.AllocsPerOp()
			}
		}
	}
}

func report(cases []*benchCase) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	byName := map[string]*benchCase{}
	fmt.Fprintln(table, "case\ttime\tbytes\tallocations")
	for _, c := range cases {
		byName[c.name] = c
		fmt.Fprintf(table, "%s\t%v\t%d\t%d\n", c.name, c.time, c.bytes, c.allocs)
	}
	fmt.Fprintln(table, "\t\t\t\nratio\tmeasured\ttarget\t")
	for _, t := range targets {
		a, b := byName[t.numerator], byName[t.denominator]
		what, ratio := "time", float64(a.time)/float64(b.time)
		if t.memory {
			what, ratio = "memory", float64(a.bytes)/float64(b.bytes)
		}
		bound, verdict := "at most", "met"
		if t.atLeast {
			bound = "at least"
		}
		if t.atLeast != (ratio >= t.limit) {
			verdict = "MISSED"
		}
		fmt.Fprintf(table, "%s: %s / %s\t%.1f\t%s %g\t%s\n", what, t.numerator, t.denominator, ratio, bound, t.limit, verdict)
	}
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

var targets = []struct {
	numerator, denominator string
	limit                  float64
	atLeast, memory        bool
}{
	{"upjet up, typical", "typed up, typical", 50, true, false},
	{"upjet down, typical", "typed down, typical", 50, true, false},
	{"typed up, typical", "DeepCopy, typical", 2, false, false},
	{"typed down, typical", "DeepCopy, typical", 2, false, false},
	{"upjet review, 500 typical", "review, 500 typical", 25, true, false},
	{"review, 500 typical", "json.Valid, 500 typical", 2, false, false},
	{"review down, 500 typical", "json.Valid, 500 typical", 2, false, false},
	{"review, 5000 typical", "review, 500 typical", 12, false, false},
	{"review, 5000 typical", "review, 500 typical", 12, false, true},
	{"review, 1 ten times as large", "review, 1 large", 12, false, false},
	{"review, 1 ten times as large", "review, 1 large", 12, false, true},
	{"typed up, ten times as large", "typed up, large", 12, false, false},
	{"typed up, ten times as large", "typed up, large", 12, false, true},
}
