package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/model/validation"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// validate returns the converted object with the defaults that its meaning needs, and
// reports what the API server would do to it.
func (j *job) validate(at finding.Place, kind *resource.Kind, given, result *jsontree.Node) (*jsontree.Node, error) {
	metadata, from, to := given.Get("metadata"), resource.TypeOf(given), resource.TypeOf(result)
	at.Name = finding.Join("/", metadata.Get("namespace").Text(), metadata.Get("name").Text())
	at.Subject = oneLine(finding.Join(" ", from.Kind, metadata.Get("name").Text()))
	report := func(problems ...validation.Problem) {
		for _, p := range problems {
			at.Path = oneLine(p.Path)
			p.Place, p.Problem = at, oneLine(p.Problem)
			j.Findings = append(j.Findings, p.Finding)
		}
	}
	api, err := kind.API()
	var c validation.Conversion
	if err == nil {
		c, err = validation.Between(api, from.Version, to.Version)
	}
	if err != nil {
		report(validation.Impossible(err))
		return result, nil
	}
	if from != to {
		convert := func(object *jsontree.Node) (*jsontree.Node, error) { return kind.Convert(object, to.Version) }
		pinned, err := c.PinDefaults(detached(given), detached(result), convert)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", at.File, at.Line, err)
		}
		if pinned.Pins != nil {
			result = detached(pinned.Converted)
		}
		report(slices.Concat(pinned.Pins, pinned.Differences, losses(kind, pinned.Object, result))...)
	}
	report(c.Validate(validation.Manifest{Value: given}, validation.Manifest{Value: result})...)
	return result, nil
}

// losses warns of the settings that a cast or a rule has no form for. Only the annotation still has them.
func losses(kind *resource.Kind, given, result *jsontree.Node) (problems []validation.Problem) {
	if result.Get("metadata").Get("annotations").Get(record.Key) == nil {
		return nil
	}
	_, lost, _ := kind.ConvertWithLosses(given, resource.TypeOf(result).Version) // it has just converted
	for _, loss := range lost {
		if loss.Mark == record.Was && !loss.Respelled && loss.IsSetting() {
			f := loss.Finding(resource.TypeOf(result).Version).AsWarning()
			f.Remedy = "the annotation keeps it for the way back"
			problems = append(problems, validation.Problem{Finding: f, At: loss.Path})
		}
	}
	return problems
}

// detached returns a tree of its own. What is opened in a List's item, or its clone, stays as long as the List.
func detached(value *jsontree.Node) *jsontree.Node {
	tree, _ := jsontree.Parse(value.String()) // a tree's text is valid
	return tree
}

// oneLine keeps users' text from starting a line of its own.
var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\x1b", `\x1b`).Replace
