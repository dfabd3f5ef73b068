package cel

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	limits "k8s.io/apiserver/pkg/apis/cel"
)

// Without its limit, each of these would run out of time or memory.
func TestLimits(t *testing.T) {
	self := fmt.Sprintf(`{"text":%q,"list":[%s"a"]}`,
		strings.Repeat("a", 400_000), strings.Repeat(`"a",`, 30_000))
	for text, want := range map[string]error{
		"self.list.all(a, self.list.all(b, a == b))":                        errCost,
		"self.text.replace('a', self.text)":                                 errCost,
		"self.list.join(self.text)":                                         errCost,
		"self.list.map(a, a.replace('a', self.text)).size()":                errCost,
		"self.list.map(a, '%s'.format([self.text])).size()":                 errCost,
		"self.list.exists(a, dyn(a) + dyn(self.text) == '')":                errCost,
		"self.list.map(a, self.list).flatten().size()":                      errCost,
		"self.list.transformMap(i, a, self.list).size()":                    errCost,
		"lists.range(100000).distinct()":                                    errCost,
		"sets.intersects(self.list, lists.range(100000).map(i, 'b'))":       errCost,
		"self.text.indexOf(self.text.substring(200000) + 'b')":              errCost,
		"self.text.lastIndexOf(self.text.substring(200000) + 'b')":          errCost,
		"self.text.indexOf('ab', 1) + self.list.indexOf('b')":               nil,
		"quantity('1e-999999999')":                                          errCost,
		"isQuantity('1E+00999999999')":                                      errCost,
		"[[1]]" + strings.Repeat(".map(a, [a, a])", 40):                     errCost,
		"[[self.text]]" + strings.Repeat(".map(a, a + a)", 40):              errCost,
		"[dyn('a')]" + strings.Repeat(".map(a, a + a)", 40):                 errCost,
		"'%.999999999f'.format([1.0]).size()":                               nil,
		"lists.range(8).map(i, self.text)":                                  errSize,
		"self.list.slice(0, 15000).map(a, {'name': a, 'on': true}).size()":  nil,
		"lists.range(7).map(i, self.text)":                                  nil,
		"self.text.replace('a', self.text, 2)":                              nil,
		"self.list.map(a, size(self.list)).size()":                          nil,
		"sets.contains(self.list, ['a']) && isQuantity('1e999') ? 'y' : ''": nil,
	} {
		e := compiled(t, text, `{"text":"str","list":["str"]}`)
		if _, err := e.Eval(tree(t, self), new(uint64)); !errors.Is(err, want) {
			t.Errorf("%s: got the error %v, want %v", text, err, want)
		}
	}
	if got, err := compiled(t, "lists.range(self)", `"int"`).Eval(tree(t, "1000000000000"), new(uint64)); err == nil {
		t.Errorf("got a range of %d", got.Len())
	}
}

func TestAnObjectsExpressionsShareABudget(t *testing.T) {
	e, self := compiled(t, "self + self", `"str"`), tree(t, `"`+strings.Repeat("a", 1<<20)+`"`)
	var spent uint64
	for i := range 6 {
		if _, err := e.Eval(self, &spent); (i >= 4) != errors.Is(err, errBudget) {
			t.Fatalf("evaluation %d, with %d of %d spent: %v", i, spent, limits.RuntimeCELCostBudget, err)
		}
	}
}

func TestTheResultAndItsCostDependOnlyOnTheValue(t *testing.T) {
	spellings := []string{
		`{"a":1,"b":2,"c":3,"d":"<","e":{"x":1,"y":[2]},"f":6,"g":7,"h":8}`,
		`{ "h":8.0, "g":7e0, "f":6, "e":{ "y":[ 2 ], "x":1.0 }, "d":"\u003c", "c":3, "b":2, "a":1 }`,
	}
	for _, text := range []string{
		"self",
		"self.map(k, k)",
		"self.transformList(k, v, v)",
		"self.exists(k, k == 'c')",
		"self.transformList(k, v, int(v))",
		"self.transformMap(k, v, [v]).map(k, k)",
		"self.transformMapEntry(k, v, {k + '1': v, k + '2': v}).transformList(k, v, k)",
		"self.transformMapEntry(k, v, {'x': 1, 'y': 2, 'z': 3})",
		"{'c': 1, 'b': 2, 'a': 3}.map(k, k)",
		"{3: self.a, 2: self.b, 1: self.c}.transformList(k, v, v)",
		"[{'c': self.a, 'b': 2, 'a': 3}].map(m, m.filter(k, true))",
		"{'c': 0.0 / 0.0, 'b': 1.0 / 0.0, 'a': self.a}",
		"url('/?c=1&b=2&a=3').getQuery().map(k, k)",
		"'%s'.format([self.transformMap(k, v, k != 'e', v)])",
	} {
		outcomes := map[string]bool{}
		e := compiled(t, text, `{"*":"any"}`)
		for i := range 40 {
			var spent uint64
			got, err := e.Eval(tree(t, spellings[i%2]), &spent)
			outcomes[fmt.Sprint(got.Content(), err, spent)] = true
			if err != nil && strings.Contains(err.Error(), "internal") {
				t.Fatalf("%s: %v", text, err)
			}
		}
		if len(outcomes) != 1 {
			t.Errorf("%s gives %v", text, outcomes)
		}
	}
}

func TestTheMachinesTimeZoneDoesNotCount(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = berlin
	for text, self := range map[string]string{"timestamp(self)": `"str"`, "self": `"time"`} {
		got, err := compiled(t, text+" + duration('4344h')", self).Eval(tree(t, `"2023-01-01T12:00:00+01:00"`), new(uint64))
		if err != nil || got.Text() != "2023-07-01T12:00:00+01:00" {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}

func TestTheResultSharesNothingWithSelf(t *testing.T) {
	self := tree(t, block)
	e := compiled(t, "[self.disk, self.disk.gb > 0 ? self.disk : null, self.rules]", blockType)
	got, err := e.Eval(self, new(uint64))
	if err != nil {
		t.Fatal(err)
	}
	got.Item(0).Set("gb", nil)
	got.Item(2).Item(0).Set("port", nil)
	if self.Canonical() != tree(t, block).Canonical() || got.Item(1).Get("gb") == nil {
		t.Errorf("self is %s, and the result %s", self, got)
	}
}
