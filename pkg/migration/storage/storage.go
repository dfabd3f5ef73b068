// Package storage examines and rewrites the objects in a cluster, so that a
// version can be introduced or removed. [Check] only reads; [Migrate] writes.
//
// Both take resources and versions from the cluster's CRDs, never from discovery.
package storage

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/pkg/migration"
)

// Options say which kinds to work on, and how.
type Options struct {
	// Names are CRDs, as plural.group or Kind.group. Without any, every CRD with
	// several versions is taken, or with a Group those in it and its subgroups.
	Names []string
	Group string
	// Sources give the plans. Without CRDs, the cluster's own are planned.
	Sources migration.Sources
	// Retire is a version that is to be removed, or "".
	Retire string
	// DryRun makes the API server try Migrate's writes without storing them.
	DryRun bool
	// QPS limits the requests in a second, and PageSize the objects in a list's answer.
	QPS      float32
	PageSize int64
	// Progress shows how far the work has come. It may be nil.
	Progress io.Writer
}

// The values of options that are left at zero.
const (
	DefaultQPS      = 20
	DefaultPageSize = 250
)

// Finding is something that an operator has to see to. It never holds a parameter's value.
type Finding struct {
	// CRD is plural.group, and Object is name, namespace/name, or "" for the CRD itself.
	CRD, Object string
	Path        string
	Problem     string
	Remedy      string
}

func (f Finding) String() string {
	parts := slices.DeleteFunc([]string{strings.TrimSpace(f.CRD + " " + f.Object), f.Path, f.Problem}, func(part string) bool { return part == "" })
	return strings.Join(parts, ": ") + "; " + f.Remedy
}

// Report is what a run found and did. A run that fails returns what it had until then.
type Report struct {
	Findings []Finding
	// Warnings name the saved values that Migrate discards with a version, and what a run could not confirm.
	Warnings []string
	// Summary has a line for each CRD, and then any about them all.
	Summary []string
}

// journal collects a report from several goroutines.
type journal struct {
	mutex  sync.Mutex
	report Report
	// lateInitializing counts the objects whose initProvider late initialization can undo.
	lateInitializing int
}

func (j *journal) find(findings ...Finding) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.report.Findings = append(j.report.Findings, findings...)
}

func (j *journal) findings() int {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return len(j.report.Findings)
}

func (j *journal) warn(finding Finding) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.report.Warnings = append(j.report.Warnings, finding.String())
}

func (j *journal) summarize(k *kind, format string, args ...any) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.report.Summary = append(j.report.Summary, k.name+": "+fmt.Sprintf(format, args...))
}

func (j *journal) summarizeAll(line string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if line != "" {
		j.report.Summary = append(j.report.Summary, line)
	}
}

func (j *journal) sorted() Report {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	slices.SortStableFunc(j.report.Findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.CRD, b.CRD), strings.Compare(a.Object, b.Object))
	})
	slices.Sort(j.report.Warnings)
	return j.report
}
