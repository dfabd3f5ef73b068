package upjet_test

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/convgen/convgen/internal/testkit"
)

type object = testkit.Object

// dice makes cloud resources, and specs that nearly describe them.
type dice struct {
	*rand.Rand
	// mistakes is how often a value in initProvider is wrong or left out.
	mistakes float64
}

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) text() string { return []string{"a", "b", "c", "0"}[d.IntN(4)] }

func (d dice) number() int { return 1 + d.IntN(3) }

// some leaves out members at random.
func (d dice) some(members object) object {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if d.chance(0.3) {
			delete(members, name)
		}
	}
	return members
}

func (d dice) keys() object {
	return d.some(object{"app": d.text(), "app.io": d.text(), "team": d.text()})
}

func (d dice) blocks(first, second string) []any {
	items := []any{}
	for i := range []int{0, 1, 2, 2, 3}[d.IntN(5)] {
		item := d.some(object{second: d.text()})
		item[first] = string(rune('k' + i))
		items = append(items, item)
	}
	return items
}

// database and bucket return a resource as the cloud stores it, and with the names of its API.
func (d dice) database() (stored, parameters object) {
	parameters = d.some(object{
		"size": d.number(), "snapshot": d.text(), "parameters": d.keys(), "labels": d.keys(),
		"storage": d.some(object{"type": d.text(), "iops": d.number()}), "network": d.blocks("subnet", "alias"),
	})
	parameters["region"] = d.text()
	stored = maps.Clone(parameters)
	stored["networks"] = parameters["network"]
	if storage := parameters["storage"]; storage != nil {
		stored["storage"] = []any{storage}
	}
	return stored, parameters
}

func (d dice) bucket() (stored, parameters object) {
	parameters = d.some(object{
		"retentionDays": d.number(), "description": d.text(), "placement": d.keys(),
		"encryption": d.blocks("algorithm", "key"),
	})
	parameters["location"] = d.text()
	return parameters, parameters
}

// spec spreads parameters over the two blocks. Only one of them has mistakes, so that its finding hides no other.
func (d dice) spec(parameters object) object {
	names := slices.Sorted(maps.Keys(parameters))
	lists := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, isList := parameters[name].([]any)
		return !isList
	})
	candidates := slices.Concat(names, lists, lists, lists, lists) // a list has the most ways to differ
	wrong, rest := candidates[d.IntN(len(candidates))], maps.Clone(parameters)
	delete(rest, wrong)
	forProvider, initProvider := d.spread(rest)
	d.mistakes = 0.25
	first, second := d.spread(object{wrong: parameters[wrong]})
	maps.Copy(forProvider, first)
	maps.Copy(initProvider, second)
	return object{"forProvider": forProvider, "initProvider": initProvider}
}

func (d dice) spread(members object) (forProvider, initProvider object) {
	forProvider, initProvider = object{}, object{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		switch value := members[name]; d.IntN(4) {
		case 0:
			forProvider[name] = value
		case 1:
			forProvider[name], initProvider[name] = d.share(value)
		default:
			initProvider[name] = d.nearly(value)
		}
	}
	return forProvider, initProvider
}

// share puts a value in both blocks, or a part of it in each.
func (d dice) share(value any) (forProvider, initProvider any) {
	switch value := value.(type) {
	case object:
		return d.spread(value)
	case []any:
		first, second := []any{}, []any{}
		for _, item := range value {
			a, b := d.share(item)
			first, second = append(first, a), append(second, b)
		}
		if len(first) > 1 && d.chance(2*d.mistakes) {
			first = first[:len(first)-1]
		}
		return first, second
	case string:
		if d.chance(0.2) {
			return "", value
		}
	}
	return value, d.nearly(value)
}

func (d dice) nearly(value any) any {
	isWrong := d.chance(d.mistakes)
	switch value := value.(type) {
	case object:
		members := object{}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if !d.chance(d.mistakes / 2) {
				members[name] = d.nearly(value[name])
			}
		}
		return members
	case []any:
		items := []any{}
		for _, item := range value {
			items = append(items, d.nearly(item))
		}
		if len(items) == 0 || !d.chance(2*d.mistakes) {
			return items
		}
		last := len(items) - 1
		longer, rotated := slices.Concat(items, items[:1]), slices.Concat(items[last:], items[:last])
		return [][]any{items[:last], items[:max(1, last)], longer, rotated}[d.IntN(4)]
	case string:
		if isWrong {
			return d.text()
		}
	case int:
		if isWrong {
			return d.number()
		}
	}
	return value
}
