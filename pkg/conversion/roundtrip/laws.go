package roundtrip

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"

	"github.com/convgen/convgen/pkg/conversion"
)

// state says where an object comes from, and so which laws bind it.
type state int

const (
	fresh  state = iota
	edited       // since the conversion that wrote its annotation
	forged       // its annotation is a user's: laws 3, 5 and 6
	odd          // it need not fit its version: laws 5 and 6
)

// trial is one conversion to judge.
type trial struct {
	object       object
	to           int
	forAPIServer bool
	state        state
}

// try returns the converted object, or the first law that is broken.
func (c *Checker) try(t trial) (object, *Violation) {
	law, details, result := c.firstBroken(t)
	if details == nil {
		return result, nil
	}
	return nil, c.violation(t, law, details)
}

func (c *Checker) violation(t trial, law Law, details []string) *Violation {
	return &Violation{Law: law, Object: string(encode(t.object)), To: c.versions[t.to].name, ForAPIServer: t.forAPIServer, Details: details}
}

func (c *Checker) firstBroken(t trial) (Law, []string, object) {
	from, input := c.versionOf(t.object), encode(t.object)
	untouched := bytes.Clone(input)
	output, result, err := c.convert(input, t.to, t.forAPIServer)
	if err != nil {
		return AlwaysConverts, []string{err.Error()}, nil
	}
	first := bytes.Clone(output)
	clear(output) // if that shows in the input or the next result, memory is shared
	if second, err := c.converter.Convert(input, c.versions[t.to].name, c.optionsFor(t.forAPIServer)...); err != nil || !bytes.Equal(first, second) {
		return Pure, []string{fmt.Sprintf("a second conversion gave %s (%v), and the first %s", second, err, first)}, nil
	}
	if !bytes.Equal(input, untouched) {
		return Pure, []string{"the input was changed"}, nil
	}
	if t.state == odd {
		return 0, nil, result
	}
	if faults := slices.Concat(c.versions[t.to].misfits(result), c.envelopeFaults(t, result)); faults != nil {
		return TargetStructure, faults, nil
	}
	if t.state == forged {
		return 0, nil, result
	}
	keepsValues := RoundTrip
	if t.state == edited {
		keepsValues = EditsWin
	}
	// The result has nothing to prune, so encoding it again is all that the API server would do.
	_, back, err := c.convert(encode(result), from, t.forAPIServer)
	if err != nil {
		return AlwaysConverts, []string{"on the way back: " + err.Error()}, nil
	}
	if faults := differences(nil, withoutRecord(t.object), withoutRecord(back)); faults != nil {
		return keepsValues, faults, nil
	}
	if from-t.to != 1 && t.to-from != 1 {
		return 0, nil, result
	}
	older, newer := t.object, result
	if t.to < from {
		older, newer = newer, older
	}
	oracle := c.oracles[min(from, t.to)]
	if faults := slices.Concat(oracle.mergeFaults(older, newer), oracle.nameFaults(older, newer), oracle.policyFaults(t.object, result, from < t.to)); faults != nil {
		return SameResource, faults, nil
	}
	return keepsValues, oracle.commonFaults(older, newer), result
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
	if output, err = c.converter.Convert(input, c.versions[to].name, c.optionsFor(forAPIServer)...); err == nil {
		result, err = decode(output)
	}
	return output, result, err
}

// envelopeFaults lists what the API server would refuse in a webhook's answer.
func (c *Checker) envelopeFaults(t trial, result object) (faults []string) {
	if c.versionOf(result) != t.to || result["kind"] != c.kind {
		faults = append(faults, fmt.Sprintf("the result is %v of %v", result["kind"], result["apiVersion"]))
	}
	before, after := objectAt(t.object, "metadata"), objectAt(result, "metadata")
	if t.forAPIServer && after == nil {
		faults = append(faults, "metadata: it is missing")
	}
	for _, name := range slices.Concat(sortedKeys(before), sortedKeys(after)) {
		if name != "annotations" && !reflect.DeepEqual(before[name], after[name]) {
			faults = append(faults, "metadata."+name+": it was changed")
		}
	}
	return faults
}
