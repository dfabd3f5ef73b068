package testkit

import (
	"fmt"
	"maps"
	"slices"
)

// shortenName adds an externalName rule. Its parameters are new, or whatever the other changes have made them.
func (r *randomKind) shortenName(blocks []block) {
	setAll(blocks, r.name(), "str")
	blocks[2]["id"] = "str"
	samples := map[string]string{"str": "a", "intstr": "a", "num": "7", "int": "7", "int32": "7", "bool": "true"}
	template, sample := "", ""
	add := func(action, value string) {
		fixed := []string{"/", ":", "/parts/"}[r.IntN(3)]
		template, sample = template+fixed+"{{ "+action+" }}", sample+fixed+value
	}
	if r.chance(0.3) {
		add(".setup.configuration.account", "a")
	}
	for _, name := range slices.Sorted(maps.Keys(blocks[0])) {
		if value := samples[fmt.Sprint(blocks[0][name])]; value != "" && r.chance(0.6) {
			add(".parameters."+name+[]string{"", "", "", "", " | ToLower"}[r.IntN(5)], value)
		}
	}
	add(".external_name", "a")
	r.rules = append(r.rules, fmt.Sprintf("{externalName: {template: '%s', samples: ['%s']}}", template, sample))
}

// changePolicies replaces managementPolicy, with any defaults and with deletionPolicy in any version.
func (r *randomKind) changePolicies(old, next block) {
	old["managementPolicy"] = []string{"str", "str=FullControl", "str=FullControl", "str=ObserveOnly"}[r.IntN(4)]
	if r.chance(0.4) {
		enums := []string{
			"Default|ObserveCreateUpdate|ObserveDelete|Observe", "ObserveDelete|Observe", "ObserveOnly|FullControl",
		}
		old["managementPolicy"] = enums[r.IntN(len(enums))]
	}
	next["managementPolicies"] = []Outline{[]any{"str"}, "strs=*", "strs=*", "strs=Observe,Create"}[r.IntN(4)]
	if r.chance(0.2) {
		old["managementPolicies"] = []any{"str"}
	}
	for _, version := range []block{old, next} {
		if r.chance(0.7) {
			version["deletionPolicy"] = "str=Delete"
		}
	}
}
