package celrule

import (
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/tree/fieldpath"
)

var expand = strings.NewReplacer("F.", "self.forProvider.", "I.", "self.initProvider.").Replace

func path(t *testing.T, text string) fieldpath.Path {
	t.Helper()
	parsed, err := fieldpath.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func carry(t *testing.T, at, rule string) Result {
	t.Helper()
	var removed Removed
	for _, field := range []string{"zone", "namespace", "a-b", "boot", "disk.type", "rules[*].id", "pools.*.id"} {
		removed = append(removed, path(t, "spec.initProvider."+field))
	}
	return Carry(expand(rule), path(t, at), removed)
}

func TestRulesThatAreCarriedOver(t *testing.T) {
	const upjet = `!('*' in self.managementPolicies || 'Create' in self.managementPolicies) || has(F.zone)`
	for _, test := range []struct{ at, rule, want string }{
		{"spec", upjet + " || (has(self.initProvider) && has(I.zone))", upjet},
		{"spec", "has(I.zone)||has(F.zone) // either", "has(F.zone)"},
		{"spec", "has(F.__namespace__) || has(I.__namespace__)", "has(F.__namespace__)"},
		{"spec", "has(F.a__dash__b) || has(I.a__dash__b)", "has(F.a__dash__b)"},
		{"spec", "has(F.boot.image) || has(I.boot) && has(I.boot.image)", "has(F.boot.image)"},
		{"spec", "has(F.zone) || self.?initProvider.?zone.hasValue()", "has(F.zone)"},
		{"spec", "!has(F.zone) && !has(I.zone) || has(F.size)", "!has(F.zone) || has(F.size)"},
		{"spec", "(has(F.zone) || has(I.zone)) ? F.size > 1 : F.size > 2", "has(F.zone) ? (F.size > 1) : (F.size > 2)"},
		{"spec", "has(F.zone) != has(I.zone)", "has(F.zone) != false"},
		{"spec", "!(has(F.zone) && has(I.zone))", ""},
		{"spec", `F.name in ['é', "it's", 'has(I.zone)'] || has(F.zone) || has(I.zone)`,
			`F.name in ['é', "it's", 'has(I.zone)'] || has(F.zone)`},
		{"spec", "!(has(oldSelf.forProvider.zone) || has(oldSelf.initProvider.zone)) || has(F.zone) || has(I.zone)",
			"!has(oldSelf.forProvider.zone) || has(F.zone)"},
		{"spec", "[has(F.zone) || has(I.zone), has(F.size)].exists_one(x, x)",
			"[has(F.zone), has(F.size)].exists_one(x, x)"},
		{"spec", "(has(F.zone) || has(I.zone) ? 1 : 0) + F.size == 1", "(has(F.zone) ? 1 : 0) + F.size == 1"},
		{"spec", "F.tags.all(t, t != 'a' || (has(F.zone) || has(I.zone)))", "F.tags.all(t, t != 'a' || has(F.zone))"},
		{"", "has(self.spec.forProvider.zone) || has(self.spec.initProvider.zone)", "has(self.spec.forProvider.zone)"},
	} {
		if got := carry(t, test.at, test.rule); got != (Result{Rule: expand(test.want)}) {
			t.Errorf("%s: got %+v", test.rule, got)
		}
	}
}

func TestRulesThatKeepTheirText(t *testing.T) {
	for _, test := range []struct {
		at, rule string
		stricter bool
	}{
		{"spec", "has( F.size )||(has(self.initProvider) && has(I.size))", false},
		{"spec", "has(F.disk) || (has(self.initProvider) && has(I.disk))", false},
		{"spec", "has(F.zone)", false},
		{"spec", "I.zoneless != 'I.zone'", false},
		{"spec", "I.rules.all(r, r.weight > 0) && size(I.rules) < 3", false},
		{"spec", "I.others.all(r, r.id != '')", false},
		{"spec", "I.rules.filter(r, r.weight > 0).size() < 2", false},
		{"spec", "I.rules.all(r, [1].all(r, r > 0))", false},
		{"spec", "self == oldSelf", false},
		{"spec.forProvider.zone", "self == oldSelf", false},
		{"spec.initProvider.disk", "self.size == oldSelf.size", false},
		{"spec.forProvider.disk", "self.size == oldSelf.size", true},
		{"spec.forProvider.zone", "oldSelf.hasValue()", true},
		{"spec.forProvider.zone", "self.size() < 5", true},
		{"spec.forProvider.disk", "has(self.size)", true},
		{"spec.forProvider", "!has(self.zone) || has(self.size)", true},
		{"spec", "F.rules.all(r, r.weight > 0)", true},
	} {
		if got := carry(t, test.at, test.rule); got != (Result{Rule: expand(test.rule), Stricter: test.stricter}) {
			t.Errorf("%s: got %+v", test.rule, got)
		}
	}
}

// released is what the first release made of the rule, apart from constants.
func TestRulesThatCannotBeCarriedOver(t *testing.T) {
	const reads, refuses, weaker, whole = "it reads spec.init", "could refuse", "no longer restrict", "as a whole"
	for _, test := range []struct{ at, rule, problem, released string }{
		{"spec", "I.zone != 'x'", reads, ""},
		{"spec", "(!has(I.zone) || I.zone != 'x') && has(F.size)", reads, ""},
		{"spec", "I.?zone.orValue('') != 'x'", reads, ""},
		{"spec", "F.sizes[I.zone] > 0", reads, ""},
		{"spec", "{'a': [I.boot.image]}.size() > 0", reads, ""},
		{"spec", "oldSelf.value().initProvider.zone == 'a'", reads, ""},
		{"spec", "I.rules.all(r, has(r.id))", reads, ""},
		{"spec", "I.rules.exists(i, r, r.id == '')", reads, ""},
		{"spec", "I.rules.map(r, r.id).size() > 0", reads, ""},
		{"spec", "has(I.rules[0].id)", reads, ""},
		{"spec", "I.pools.all(k, I.pools[k].id != '')", reads, ""},
		{"spec.initProvider.rules", "self.all(r, r.id != '')", reads, ""},
		{"spec", "I.rules.filter(r, true)[0].id == ''", reads, ""},
		{"spec", "I.?disk.optMap(d, d.?type).hasValue()", reads, ""},
		{"spec", "has(I.zone)", refuses, "false"},
		{"spec", "has(I.disk.type) || has(I.size)", refuses, "has(I.size)"},
		{"spec.initProvider.rules[*]", "has(self.id) || has(self.weight)", refuses, "has(self.weight)"},
		{"spec", "has(F.disk) != has(I.disk)", refuses, "has(F.disk) != has(I.disk)"},
		{"spec", "F.tags.all(t, has(I.zone))", refuses, "F.tags.all(t, false)"},
		{"spec", "has(I.zone) || F.zone != 'x'", refuses, "F.zone != 'x'"},
		{"spec", "!has(I.zone) || has(I.size)", weaker, ""},
		{"spec", "has(F.size) && !(has(oldSelf.forProvider.zone) && has(oldSelf.initProvider.zone))",
			"at creation", "has(F.size)"},
		{"spec.initProvider", "self == oldSelf", whole, "self == oldSelf"},
		{"spec", "I.disk != F.disk", whole, "I.disk != F.disk"},
		{"spec", "I.rules.filter(r, true)[0].tag == F.id", whole, "I.rules.filter(r, true)[0].tag == F.id"},
		{"spec", "has(", "not valid CEL", "has("},
	} {
		got := carry(t, test.at, test.rule)
		if got.Problem == nil || !strings.Contains(got.Problem.Error(), test.problem) ||
			got.Rule != expand(test.released) {
			t.Errorf("%s: got %+v", test.rule, got)
		}
	}
}
