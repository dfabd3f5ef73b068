package roundtrip

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/convgen/convgen/pkg/conversion"
)

// state says where an object comes from, and so which laws bind it.
type state int

const (
	fresh     state = iota
	edited          // since the conversion that wrote its annotation
	forged          // its annotation is a user's: laws 3, 5 and 6
	malformed       // it need not fit its version: laws 5 and 6
)

// trial is one conversion to judge.
type trial struct {
	object       object
	to           int
	forAPIServer bool
	state        state
}

// violation returns nil if there are no details.
func (c *Checker) violation(t trial, law Law, details ...string) *Violation {
	if details == nil {
		return nil
	}
	return &Violation{law, string(encode(t.object)), c.versions[t.to].name, t.forAPIServer, details}
}

// try returns the converted object, and the first law that is broken.
func (c *Checker) try(t trial) (object, *Violation) {
	from, input := c.versionOf(t.object), encode(t.object)
	untouched := bytes.Clone(input)
	output, result, err := c.convert(input, t.to, t.forAPIServer)
	if err != nil {
		return nil, c.violation(t, AlwaysConverts, err.Error())
	}
	first := bytes.Clone(output)
	clear(output) // if that shows in the input or the next result, memory is shared
	second, err := c.converter.Convert(input, c.versions[t.to].name, c.optionsFor(t.forAPIServer)...)
	if err != nil || !bytes.Equal(first, second) {
		detail := fmt.Sprintf("a second conversion gave %s (%v), and the first %s", second, err, first)
		return nil, c.violation(t, Pure, detail)
	}
	if !bytes.Equal(input, untouched) {
		return nil, c.violation(t, Pure, "the input was changed")
	}
	if t.state == malformed {
		return result, nil
	}
	target := c.versions[t.to]
	fit := target.structural
	if t.state == forged {
		fit = target.planned
	}
	problems := slices.Concat(target.pruneBy(fit, result), c.checkEnvelope(t, result))
	if problems != nil || t.state == forged {
		return result, c.violation(t, TargetStructure, problems...)
	}
	keepsValues := RoundTrip
	if t.state == edited {
		keepsValues = EditsWin
	}
	// The result has nothing to prune, so encoding it again is all that the API server would do.
	_, back, err := c.convert(encode(result), from, t.forAPIServer)
	if err != nil {
		return nil, c.violation(t, AlwaysConverts, "on the way back: "+err.Error())
	}
	problems = differences(nil, withoutRecord(t.object), withoutRecord(back))
	if problems != nil || from-t.to != 1 && t.to-from != 1 {
		return result, c.violation(t, keepsValues, problems...)
	}
	older, newer := t.object, result
	if t.to < from {
		older, newer = newer, older
	}
	oracle := c.oracles[min(from, t.to)]
	problems = slices.Concat(oracle.checkMerge(older, newer), oracle.checkName(older, newer),
		oracle.checkPolicies(t.object, result, from < t.to))
	if problems != nil {
		return nil, c.violation(t, SameResource, problems...)
	}
	return result, c.violation(t, keepsValues, oracle.checkCommon(older, newer)...)
}

func (c *Checker) optionsFor(apiServer bool) []conversion.Option {
	if apiServer {
		return append(slices.Clip(c.options), conversion.ForAPIServer())
	}
	return c.options
}

func (c *Checker) convert(input []byte, to int, forAPIServer bool) (output []byte, result object, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	output, err = c.converter.Convert(input, c.versions[to].name, c.optionsFor(forAPIServer)...)
	if err == nil {
		result, err = decode(output)
	}
	return output, result, err
}

// checkEnvelope lists what the API server would refuse in a webhook's answer.
func (c *Checker) checkEnvelope(t trial, result object) (problems []string) {
	if c.versionOf(result) != t.to || result["kind"] != c.kind {
		problems = append(problems, fmt.Sprintf("the result is %v of %v", result["kind"], result["apiVersion"]))
	}
	before, after := objectAt(t.object, "metadata"), objectAt(result, "metadata")
	if t.forAPIServer && after == nil {
		problems = append(problems, "metadata: it is missing")
	}
	for _, name := range slices.Concat(sortedKeys(before), sortedKeys(after)) {
		if name != "annotations" && !reflect.DeepEqual(before[name], after[name]) {
			problems = append(problems, "metadata."+name+": it was changed")
		}
	}
	return problems
}

// Law is one of the six laws of package conversion.
type Law int

// The laws.
const (
	RoundTrip Law = iota + 1
	SameResource
	TargetStructure
	EditsWin
	AlwaysConverts
	Pure
)

var lawNames = [...]string{
	"round trip", "same cloud resource", "the target's structure", "edits win", "stored data always converts", "pure",
}

func (l Law) String() string {
	if l < RoundTrip || l > Pure {
		return fmt.Sprintf("law %d", int(l))
	}
	return fmt.Sprintf("law %d (%s)", int(l), lawNames[l-1])
}

// Violation is a conversion that breaks a law.
type Violation struct {
	Law Law
	// Object is the JSON of the smallest object found that shows it.
	Object string
	// To is the version that the object was converted to.
	To string
	// ForAPIServer says that the server-side apply rules were on.
	ForAPIServer bool
	// Details name the differing paths, or give the error.
	Details []string
}

func (v *Violation) String() string {
	const mostDetails = 10
	caller, details := "", v.Details
	if v.ForAPIServer {
		caller = " for the API server"
	}
	if len(details) > mostDetails {
		details = append(details[:mostDetails:mostDetails], fmt.Sprintf("and %d more", len(details)-mostDetails))
	}
	return fmt.Sprintf("%s is broken converting to %s%s\n  object: %s\n  %s",
		v.Law, v.To, caller, v.Object, strings.Join(details, "\n  "))
}
