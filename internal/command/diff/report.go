package diff

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/nearest"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/pkg/migration"
)

// Report is the changes, with what the config makes of them.
type Report []entry

type entry struct {
	migration.ReleaseChange
	// Code is set for what breaks or needs a decision. It then has a Severity, or the reason why it is Accepted.
	Code     finding.Code     `json:"code,omitzero"`
	Severity finding.Severity `json:"severity,omitempty"`
	Accepted string           `json:"accepted,omitempty"`
}

// NewReport gives each change its severity.
func NewReport(changes []migration.ReleaseChange, settings *config.Config) Report {
	return xslices.Map(changes, func(c migration.ReleaseChange) entry {
		e := entry{ReleaseChange: c}
		if !c.Breaking && c.Warning == "" {
			return e
		}
		e.Code = codeOf(c.Change, c.CannotTell)
		e.Accepted = xslices.Find(settings.Accept, e.isAcceptedBy).Reason
		if e.Accepted == "" {
			e.Severity = severityOf(e.Code, c.Breaking, settings)
		}
		return e
	})
}

// BetweenVersions is the report of the kinds' own changes.
func BetweenVersions(settings *config.Config, kinds ...*migration.Kind) Report {
	return xslices.FlatMap(kinds, func(k *migration.Kind) []entry { return reportOn(k.Name(), k.Changes, settings) })
}

func reportOn(kind string, changes []migration.Change, settings *config.Config) Report {
	return NewReport(xslices.Map(changes, func(c migration.Change) migration.ReleaseChange {
		return migration.ReleaseChange{Change: c, Kind: kind}
	}), settings)
}

func severityOf(code finding.Code, isError bool, settings *config.Config) finding.Severity {
	for _, set := range settings.Severities {
		if set.Code == code.String() {
			isError = set.IsError
		}
	}
	if isError {
		return finding.Error
	}
	return finding.Warning
}

func (e entry) isAcceptedBy(accept config.Accept) bool {
	if accept.Code != e.Code.String() || !accept.Kind.Matches(e.Kind) ||
		accept.Version != "" && accept.Version != cmp.Or(e.To, e.From) {
		return false
	}
	path, _ := fieldpath.Parse(e.Path)
	accepted, _ := fieldpath.Parse(accept.Path)
	return slices.Equal(accepted.Names(), path.Names())
}

// Unmatched returns the entries that accept nothing in the report.
func (r Report) Unmatched(accepts []config.Accept) []config.Accept {
	return xslices.Filter(accepts, func(accept config.Accept) bool {
		return !slices.ContainsFunc(r, func(e entry) bool { return e.isAcceptedBy(accept) })
	})
}

// Unused is the finding for an entry that matches nothing.
func Unused(accept config.Accept, settings *config.Config) finding.Finding {
	at := finding.Place{File: accept.At.File, Line: accept.At.Line, Subject: accept.Kind.Text, Path: accept.Path}
	f := finding.AcceptUnused.At(at, "there is no such "+accept.Code+" to accept", "remove the entry")
	f.Severity = severityOf(f.Code, false, settings)
	return f
}

// CheckCodes fails if the config names a code that diff does not give.
func CheckCodes(settings *config.Config) error {
	known := slices.AppendSeq([]finding.Code{
		finding.MayBreak, finding.UnclearPolicy, finding.NoEffect, finding.NullDefaulted, finding.AcceptUnused,
	}, maps.Values(codes))
	names := xslices.Map(known, finding.Code.String)
	var errs []error
	check := func(at document.Position, code string) {
		if !slices.Contains(names, code) {
			errs = append(errs, at.Errorf("diff has no finding with the code %q%s", code, nearest.Hint(code, names)))
		}
	}
	for _, accept := range settings.Accept {
		check(accept.At, accept.Code)
	}
	for _, set := range settings.Severities {
		check(set.At, set.Code)
	}
	return errors.Join(errs...)
}

var codes = map[migration.ChangeType]finding.Code{
	migration.Removed:                finding.FieldRemoved,
	migration.ListToObject:           finding.TypeChanged,
	migration.ObjectToList:           finding.TypeChanged,
	migration.TypeChanged:            finding.TypeChanged,
	migration.NewlyRequired:          finding.NewlyRequired,
	migration.EnumNarrowed:           finding.EnumNarrowed,
	migration.PatternChanged:         finding.PatternChanged,
	migration.BoundTightened:         finding.BoundTightened,
	migration.FormatChanged:          finding.FormatChanged,
	migration.LogicChanged:           finding.LogicChanged,
	migration.RuleTightened:          finding.RuleTightened,
	migration.NullableRemoved:        finding.NullableRemoved,
	migration.DefaultChanged:         finding.DefaultChanged,
	migration.ListTypeChanged:        finding.ListTypeChanged,
	migration.MapTypeChanged:         finding.MapTypeChanged,
	migration.UnknownFieldsPruned:    finding.UnknownFieldsPruned,
	migration.SubresourceChanged:     finding.SubresourceChanged,
	migration.SelectableFieldRemoved: finding.SelectableFieldRemoved,
	migration.UnknownChange:          finding.UnknownChange,
	migration.NoWebhook:              finding.NoWebhook,
	migration.CRDRemoved:             finding.CRDRemoved,
	migration.NamesChanged:           finding.NamesChanged,
	migration.VersionRemoved:         finding.VersionRemoved,
	migration.VersionAdded:           finding.VersionBetween,
	migration.StorageChanged:         finding.RollbackBlocked,
}

func codeOf(c migration.Change, cannotTell bool) finding.Code {
	switch {
	case cannotTell && c.Change != migration.UnknownChange:
		return finding.MayBreak
	case c.Change == migration.ValuesChanged && c.Path == "spec.managementPolicy":
		return finding.UnclearPolicy
	case !c.Breaking && c.Step != "":
		return finding.NoEffect
	case !c.Breaking && c.Change == migration.TypeChanged && c.Detail == "no longer nullable":
		return finding.NullDefaulted
	}
	return cmp.Or(codes[c.Change], finding.UnknownChange)
}
