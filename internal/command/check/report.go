package check

import (
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
)

// Report is the results of a run, and what it takes to repeat them.
type Report struct {
	Results []Result
	Seed    uint64
	// Command is the start of the command line, up to --kind.
	Command []string
}

// Findings has an error for each failure, and a warning for what was left out and for a rule that failed.
func (r Report) Findings() (findings finding.List) {
	for _, result := range r.Results {
		if result.Skipped != "" {
			skipped := finding.NeedsHook.At(finding.Place{Kind: result.Kind},
				result.Kind+" is not checked: "+result.Skipped, "")
			findings = append(findings, skipped.AsWarning())
		}
		for _, notice := range result.Notices {
			notice.Kind = result.Kind
			findings = append(findings, notice.AsWarning())
		}
		for _, failure := range result.Failures {
			findings = append(findings, r.finding(result.Kind, failure))
		}
	}
	return findings
}

// WriteText writes the failures and a summary.
func (r Report) WriteText(out io.Writer) {
	var skipped, random, given, failures int
	for _, result := range r.Results {
		for _, failure := range result.Failures {
			fmt.Fprintf(out, "%s\n\n", r.describe(result.Kind, failure))
		}
		if result.Skipped != "" {
			skipped++
		}
		random, given, failures = random+result.Random, given+result.Real, failures+len(result.Failures)
	}
	fmt.Fprintf(out, "%s, %s and %s, seed %d: %s",
		plural.Count(len(r.Results)-skipped, "kind"), plural.Count(random, "random object"),
		plural.Count(given, "real object"), r.Seed, plural.Count(failures, "violation"))
	if skipped > 0 {
		fmt.Fprintf(out, "; %s not checked", plural.Count(skipped, "kind"))
	}
	fmt.Fprintln(out)
}

var safeInShell = regexp.MustCompile(`^[\w./:=@-]+$`)

func (r Report) describe(kind string, failure Failure) string {
	f := r.finding(kind, failure)
	f.Problem, f.Remedy = f.Problem+"\n  "+f.Remedy, ""
	return f.String()
}

func (r Report) finding(kind string, failure Failure) finding.Finding {
	words := append(slices.Clone(r.Command), "--kind", kind, "--seed", strconv.FormatUint(r.Seed, 10), "--runs")
	if failure.At.File == "" {
		words = append(words, strconv.Itoa(failure.Run+1))
	} else {
		words = append(words, "0", "--objects", failure.At.File)
	}
	for i, word := range words {
		if !safeInShell.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	at := finding.Place{File: failure.At.File, Line: failure.At.Line, Kind: kind, Subject: kind}
	return finding.LawBroken.At(at, failure.String(), "repeat with: "+strings.Join(words, " "))
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the results with a test case for each kind.
func (r Report) JUnit() ([]byte, error) {
	suite := junitSuite{Name: "convgen check", Tests: len(r.Results)}
	for _, result := range r.Results {
		test := junitCase{Class: "convgen", Name: result.Kind}
		if result.Skipped != "" {
			test.Skipped, suite.Skipped = &junitMessage{Message: result.Skipped}, suite.Skipped+1
		}
		for _, failure := range result.Failures {
			if test.Failure == nil {
				test.Failure, suite.Failures = &junitMessage{Message: failure.Law.String()}, suite.Failures+1
			}
			test.Failure.Text += r.describe(result.Kind, failure) + "\n"
		}
		suite.Cases = append(suite.Cases, test)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}
