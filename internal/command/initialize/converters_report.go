package initialize

import (
	"fmt"
	"io"
	"strings"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/format/verdict"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/plural"
	"github.com/convgen/convgen/internal/support/xslices"
)

func summarize(log io.Writer, file string, verdicts []verdict.Verdict) {
	proven := xslices.Filter(verdicts, func(v verdict.Verdict) bool { return v.Kept == nil })
	if len(proven) > 0 {
		fmt.Fprintf(log, "In %d of %s, convgen converts as upjet's converters do. After make generate, you can delete "+
			"those of:\n", len(proven), plural.Count(len(verdicts), "kind"))
	}
	for _, v := range proven {
		notes := fmt.Sprintf("%s, %s compared",
			plural.Count(len(v.Converters), "converter"), plural.Count(v.Compared, "conversion"))
		if v.Refused > 0 {
			notes += fmt.Sprintf(", %d more that upjet refuses", v.Refused)
		}
		if v.Hooked {
			notes += "; first delete its hook " + step.UpjetHook
		}
		fmt.Fprintf(log, "  %s %s (%s)\n", v.Kind, strings.Join(v.Versions, ", "), notes)
	}
	if changed := xslices.Filter(verdicts, func(v verdict.Verdict) bool { return v.Entries != nil }); changed != nil {
		fmt.Fprintf(log, "Added entries for %s to %s.\n", plural.Count(len(changed), "kind"), file)
	}
}

// findings has the reason first, and then the converters that stay along.
func (c *converters) findings(v verdict.Verdict) []finding.Finding {
	kept := v.Kept
	if kept == nil {
		return nil
	}
	reason := finding.ConverterKept.At(c.placeOf(v, kept.Cause), kept.Problem, kept.Remedy)
	if !kept.Differs || !kept.Unguarded {
		reason = reason.AsWarning()
	}
	found := []finding.Finding{reason}
	for _, other := range xslices.Unique(v.Converters) {
		if kept.Cause == nil || other != *kept.Cause {
			const along = "it stays too, since convgen takes over all of a kind's converters or none"
			found = append(found, finding.ConverterKept.At(c.placeOf(v, &other), along, "").AsWarning())
		}
	}
	return found
}

// placeOf gives the CRD's line where that of the converter is not known.
func (c *converters) placeOf(v verdict.Verdict, converter *verdict.Converter) finding.Place {
	var place finding.Place
	subject := v.Kind
	switch {
	case converter == nil:
	case converter.Constructor == "":
		place, subject = finding.Place{File: converter.File, Line: converter.Line}, subject+" custom converter"
	default:
		place, subject = c.onlyCallOf(converter.Constructor), subject+" "+converter.Constructor
	}
	if place.File == "" {
		place.File, place.Line = v.File, v.Line
	}
	place.Kind, place.Subject = v.Kind, subject
	return place
}
