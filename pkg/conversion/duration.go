package conversion

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/internal/tree/shape"
)

// Duration turns a text such as 1m30s into a number of units, or the reverse.
// An integer gets the whole units.
type Duration struct {
	Fields
	// Unit is one of Go's: ns, us, ms, s, m or h.
	Unit string `json:"unit"`
}

func (d *Duration) compile(h *hopCompiler) error { return h.compute(d.In, d) }

func (d *Duration) effect(t *step.Trip) { d.interpret(t) }

func (d *Duration) gives(block *shape.Shape, newer []*shape.Shape) (*shape.Shape, error) {
	old, err := d.single(block)
	switch {
	case err != nil:
		return nil, err
	case old.Type == shape.String && isNumber(newer[0]):
		return d.replaced(block, newer[0]), nil
	case old.Type == shape.String && mayBe(newer[0], shape.IntOrString):
		return d.replaced(block, &shape.Shape{Type: shape.Int}), nil
	case isNumber(old) && mayBe(newer[0], shape.String, shape.IntOrString):
		return d.replaced(block, &anyText), nil
	}
	return nil, errors.New("it needs a string in one version, and a number in the other")
}

func isNumber(s *shape.Shape) bool {
	return s != nil && (s.Type == shape.Int || s.Type == shape.Int32 || s.Type == shape.Number)
}

// mayBe is also true where the newer version leaves the type open.
func mayBe(s *shape.Shape, types ...shape.Type) bool {
	return s == nil || s.Type == shape.Any || slices.Contains(types, s.Type)
}

func (d *Duration) computation(types [2]*shape.Shape) (*computation, error) {
	if !slices.Contains([]string{"ns", "us", "ms", "s", "m", "h"}, d.Unit) {
		return nil, fmt.Errorf("%q is no unit; use ns, us, ms, s, m or h", d.Unit)
	}
	unit, _ := time.ParseDuration("1" + d.Unit)
	return d.computing(types, [2]int{1, 1}, func(c call, results []*jsontree.Node) (carried bool) {
		switch value := c.values[0]; value.Kind() {
		case jsontree.Absent:
			return true
		case jsontree.String:
			results[0], carried = countUnits(value.Text(), unit, c.types[0].Type == shape.Number)
		default:
			results[0], carried = spellDuration(value, unit)
		}
		return carried
	})
}

func countUnits(text string, unit time.Duration, fractions bool) (count *jsontree.Node, exact bool) {
	duration, err := time.ParseDuration(text)
	switch {
	case err != nil:
		return nil, text == ""
	case fractions && duration%unit != 0:
		return jsontree.NewNumber(strconv.FormatFloat(float64(duration)/float64(unit), 'g', -1, 64)), true
	}
	return jsontree.NewNumber(strconv.FormatInt(int64(duration/unit), 10)), duration%unit == 0
}

func spellDuration(count *jsontree.Node, unit time.Duration) (text *jsontree.Node, fits bool) {
	whole, isWhole := count.Int(64)
	duration := time.Duration(whole) * unit
	fits = duration/unit == time.Duration(whole)
	if !isWhole {
		number, err := strconv.ParseFloat(count.Content(), 64)
		number = math.Round(number * float64(unit))
		duration, fits = time.Duration(number), err == nil && math.Abs(number) < math.MaxInt64
	}
	if !fits {
		return nil, false
	}
	return jsontree.NewString(duration.String()), true
}
