// Package storage examines and rewrites the objects in a cluster, so that a
// version can be introduced or removed. [Check] only reads; [Migrate] writes.
//
// Both take custom resources and their versions from the cluster's CRDs, never from discovery.
package storage

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/model/finding"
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

// Safeguards add to [Options]. Their zero value is what [Check] and [Migrate] use.
type Safeguards struct {
	// AllowLoss lets Migrate discard the spec values that the storage version cannot keep. It first
	// saves them to a new file in SaveDir, or without one in the working folder.
	AllowLoss bool
	SaveDir   string
	// SkipSecrets makes no request for Secrets. Their Helm releases and owner references are then not found.
	SkipSecrets bool
	// Manifests is a file or a folder, or - for stdin, with the manifests as they are applied.
	// Check compares the objects with them, to find values that server-side apply has left behind.
	Manifests string

	_ struct{} // so that fields can be added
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
	return finding.Join(": ", finding.Join(" ", f.CRD, f.Object), f.Path, f.Problem) + "; " + f.Remedy
}

// Report is what a run found and did. A run that fails returns what it had until then.
type Report struct {
	Findings []Finding
	// Warnings name the values that Migrate discards, and what a run could not confirm.
	Warnings []string
	// Summary has a line for each CRD, and then any about them all.
	Summary []string
}

// journal collects a report. Findings may come from several goroutines.
type journal struct {
	mutex            sync.Mutex
	errors, warnings finding.List
	summary          []string
	// lateInitializing counts the objects whose initProvider late initialization can undo.
	lateInitializing int
}

// at is a place in a cluster. The kind is added when the run ends.
func at(resource, name, path string) finding.Place {
	return finding.Place{Subject: finding.Join(" ", resource, name), Name: name, Path: path}
}

func (j *journal) find(findings ...finding.Finding) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for _, f := range findings {
		if f.IsError() {
			j.errors = append(j.errors, f)
		} else {
			j.warnings = append(j.warnings, f)
		}
	}
}

func (j *journal) findings() int {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return len(j.errors)
}

func (j *journal) warn(f finding.Finding) { j.find(f.AsWarning()) }

func (j *journal) summarize(k *kind, format string, args ...any) {
	j.summary = append(j.summary, k.name+": "+fmt.Sprintf(format, args...))
}

// report ends a run. The command gets the findings, with their codes, through the context.
func (c *cluster) report(ctx context.Context) Report {
	slices.SortStableFunc(c.errors, func(a, b finding.Finding) int { return cmp.Compare(a.Subject, b.Subject) })
	slices.SortFunc(c.warnings, func(a, b finding.Finding) int { return cmp.Compare(a.String(), b.String()) })
	kinds := map[string]string{secrets.Resource: "Secret", configMaps.Resource: "ConfigMap"}
	for resource, name := range admissionKinds {
		kinds[resource+"."+admissionGroup] = name + "." + admissionGroup
	}
	for _, d := range c.definitions {
		kinds[d.Name] = kindName(d)
	}
	report, all := Report{Summary: c.summary}, slices.Concat(c.errors, c.warnings)
	for i, f := range all {
		resource, _, _ := strings.Cut(f.Subject, " ")
		all[i].Kind = kinds[resource]
		if f.IsError() {
			report.Findings = append(report.Findings, Finding{resource, f.Name, f.Path, f.Problem, f.Remedy})
		} else {
			report.Warnings = append(report.Warnings, f.String())
		}
	}
	finding.Record(ctx, all)
	return report
}
