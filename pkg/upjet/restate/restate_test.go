package restate

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	xpresource "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	ujconversion "github.com/crossplane/upjet/v2/pkg/config/conversion"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/convgen/convgen/internal/format/verdict"
	"github.com/convgen/convgen/internal/testkit"
)

var nameToTitle = []api{apiOf[named](), apiOf[titled]()}

func renames(from, to string) converters {
	return inBlocks(copyBut(), func(in string) converters {
		return converters{
			ujconversion.NewFieldRenameConversion(from, in+"name", to, in+"title"),
			ujconversion.NewFieldRenameConversion(to, in+"title", from, in+"name"),
		}
	})
}

func retyped[Old, New any](up, down ujconversion.TypeConversionMode) provider {
	return provider{
		apis: []api{apiOf[valued[Old]](), apiOf[valued[New]]()},
		converters: inBlocks(copyBut("value"), func(in string) converters {
			return converters{
				ujconversion.NewFieldTypeConversion(v1, v2, in+"value", up),
				ujconversion.NewFieldTypeConversion(v2, v1, in+"value", down),
			}
		}),
	}
}

func optional(reconciled string) provider {
	return provider{
		apis: []api{apiOf[named](), apiOf[both]()}, reconciled: reconciled,
		converters: inBlocks(copyBut(), func(in string) converters {
			return converters{
				ujconversion.NewNewlyIntroducedFieldConversion(v1, v2, in+"title", ujconversion.FromAnnotation),
				ujconversion.NewNewlyIntroducedFieldConversion(v2, v1, in+"title", ujconversion.ToAnnotation),
			}
		}),
	}
}

func copyUp(source, result xpresource.Managed) error {
	from, to := source.(*thing[named]), result.(*thing[titled])
	to.Spec.ForProvider.Title, to.Spec.InitProvider.Title = from.Spec.ForProvider.Name, from.Spec.InitProvider.Name
	if from.Status.AtProvider.Name != nil {
		to.Status.AtProvider.Title = from.Status.AtProvider.Name
	}
	return nil
}

func copyDown(source, result xpresource.Managed) error {
	from, to := source.(*thing[titled]), result.(*thing[named])
	to.Spec.ForProvider.Name, to.Spec.InitProvider.Name = from.Spec.ForProvider.Title, from.Spec.InitProvider.Title
	to.Status.AtProvider.Name = from.Status.AtProvider.Title
	return nil
}

// rareUp differs from copyUp for one name.
func rareUp(source, result xpresource.Managed) error {
	err := copyUp(source, result)
	if name := source.(*thing[named]).Spec.ForProvider.Name; name != nil && *name == "legacy-7f3a" {
		result.(*thing[titled]).Spec.ForProvider.Title = new("default")
	}
	return err
}

func rulesOf(t *testing.T, v verdict.Verdict) (rules string) {
	t.Helper()
	for _, entry := range v.Entries {
		var decoded struct {
			To    string
			Rules json.RawMessage
		}
		testkit.Must(t, json.Unmarshal(entry, &decoded))
		rules += fmt.Sprintf("%s %s ", decoded.To, decoded.Rules)
	}
	return strings.TrimSpace(rules)
}

const (
	moved  = `v1beta2 [{"move":{"from":"name","to":"title"}}]`
	hooked = `v1beta2 [{"hook":"upjetConverters"}]`
)

func TestProvenConvertersCanStayOrGo(t *testing.T) {
	for name, c := range map[string]struct {
		provider
		// old and new are the same forProvider in the first version and the last.
		rules, old, new string
	}{
		"identity": {
			provider{apis: []api{apiOf[named](), apiOf[twin]()}, converters: append(copyBut(), copyBut()...)},
			"", `{"name":"a"}`, `{"name":"a"}`,
		},
		"rename": {provider{apis: nameToTitle, converters: renames(v1, v2)}, moved, `{"name":"a"}`, `{"title":"a"}`},
		"singleton list": {
			provider{apis: []api{apiOf[listed](), apiOf[embedded]()}, converters: append(copyBut("disk"),
				ujconversion.NewSingletonListConversion(v1, v2, blocks, []string{"disk"}, ujconversion.ToEmbeddedObject),
				ujconversion.NewSingletonListConversion(v2, v1, blocks, []string{"disk"}, ujconversion.ToSingletonList))},
			"", `{"disk":[{"name":"a"}]}`, `{"disk":{"name":"a"}}`,
		},
		"optional field": {optional(v2), "", `{"name":"a"}`, `{"name":"a"}`},
		"string to integer": {
			retyped[string, int64](ujconversion.StringToInt, ujconversion.IntToString), "", `{"value":"7"}`, `{"value":7}`,
		},
		"number to string": {
			retyped[float64, string](ujconversion.IntToString, ujconversion.StringToInt), "",
			`{"value":202605192}`, `{"value":"202605192"}`,
		},
		"string to boolean": {
			retyped[string, bool](ujconversion.StringToBool, ujconversion.BoolToString),
			`v1beta2 [{"map":{"path":"value","values":{"true":"true","True":"true","TRUE":"true","t":"true","T":"true","1":"true",` +
				`"false":"false","False":"false","FALSE":"false","f":"false","F":"false","0":"false"}}}]`,
			`{"value":"true"}`, `{"value":true}`,
		},
		"boolean to string": {
			retyped[bool, string](ujconversion.BoolToString, ujconversion.StringToBool),
			`v1beta2 [{"cel":{"down":"bool(self)","path":"value","up":"string(self)"}}]`,
			`{"value":true}`, `{"value":"true"}`,
		},
		"string to number": {
			retyped[string, float64](ujconversion.StringToFloat, ujconversion.FloatToString),
			`v1beta2 [{"cel":{"down":"string(self)","path":"value","up":"double(self)"}}]`,
			`{"value":"2.02605192e+08"}`, `{"value":202605192}`,
		},
		"functions that copy": {
			provider{apis: nameToTitle, converters: custom(copyUp, copyDown)}, moved, `{"name":"a"}`, `{"title":"a"}`,
		},
		"the maintainer's own rule": {
			provider{apis: nameToTitle, converters: renames(v1, v2), rules: "move: {from: name, to: title}"},
			"", `{"name":"a"}`, `{"title":"a"}`,
		},
		"three versions": {
			provider{
				apis:       []api{apiOf[named](), apiOf[twin](), apiOf[titled]()},
				converters: append(renames(v1, v3), renames(v2, v3)[1:]...),
			},
			`v1beta3 [{"move":{"from":"name","to":"title"}}]`, `{"name":"a"}`, `{"title":"a"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := c.prove(t)[0]
			if got := rulesOf(t, v); v.Kept != nil || got != c.rules || v.Compared < 2*runsToChoose {
				t.Fatalf("after %d conversions the rules are %s, and what stays is %+v", v.Compared, got, v.Kept)
			}
			deleted := c.provider
			deleted.converters = nil
			for _, p := range []provider{c.provider, deleted} {
				config, err := p.adopted(t, v.Entries)
				testkit.Must(t, err)
				last := v.Versions[len(v.Versions)-1]
				up, down := p.convert(t, config, v1, last, c.old), p.convert(t, config, last, v1, c.new)
				if up != c.new || down != c.old {
					t.Errorf("with %d converters, the way up gives %s and the way down %s", len(p.converters), up, down)
				}
			}
		})
	}
}

// ownType does nothing, which nobody can tell from outside.
type ownType struct{ isForRareObjects bool }

func (c *ownType) Applicable(_, _ runtime.Object) bool { return !c.isForRareObjects }

func (*ownType) ConvertPaved(_, _ *fieldpath.Paved) (bool, error) { return false, nil }

func TestWhatIsNotProvenStaysBehindAHook(t *testing.T) {
	upWith := func(up func(source, result xpresource.Managed) error) provider {
		return provider{apis: nameToTitle, converters: custom(up, copyDown)}
	}
	renamesAnd := func(more ujconversion.Conversion) provider {
		return provider{apis: nameToTitle, converters: append(renames(v1, v2), more)}
	}
	for name, c := range map[string]struct {
		provider
		// cause is a constructor, or what the line of a function has.
		cause, problem string
	}{
		"a rare value": {upWith(rareUp), "func rareUp(", "may treat rare values apart (restate_test.go:"},
		"another value": {upWith(func(source, result xpresource.Managed) error { // shouts
			err := copyUp(source, result)
			if title := result.(*thing[titled]).Spec.InitProvider.Title; title != nil {
				result.(*thing[titled]).Spec.InitProvider.Title = new(strings.ToUpper(*title))
			}
			return err
		}), "// shouts", `from v1beta1 to v1beta2, spec.initProvider.title is "`},
		"an error": {upWith(func(xpresource.Managed, xpresource.Managed) error { // fails
			return errors.New("no way")
		}), "// fails", "no way"},
		"a panic": {upWith(func(source, result xpresource.Managed) error { // panics
			result.(*thing[titled]).Spec.ForProvider.Tags["a"] = nil
			return copyUp(source, result)
		}), "// panics", "it fails: panic: "},
		"no effect":                 {renamesAnd(ujconversion.NewCustomConverter(v1, v2, copyUp)), "func copyUp(", "changed no random object"},
		"its own type":              {renamesAnd(&ownType{}), ") ConvertPaved(", "a type of its own"},
		"its own choice of objects": {renamesAnd(&ownType{true}), ") ConvertPaved(", "a type of its own"},
		"one key of a map": {
			renamesAnd(ujconversion.NewFieldRenameConversion(v1, "spec.forProvider.tags.Name", v2, "spec.forProvider.title")),
			"NewFieldRenameConversion", "it singles out spec.forProvider.tags.Name",
		},
		"only one way": {
			provider{apis: nameToTitle, converters: append(copyBut(), renames(v1, v2)[1])},
			"NewFieldRenameConversion", `spec.forProvider.title is "text1" with upjet, and unset with convgen, given ` +
				`{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Thing","metadata":{"name":"example"},` +
				`"spec":{"forProvider":{"name":"text1"}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := c.prove(t)[0]
			if got := rulesOf(t, v); v.Kept == nil || got != hooked {
				t.Fatalf("the rules are %s, and what stays is %+v", got, v.Kept)
			}
			testkit.Contains(t, v.Kept.Problem, c.problem)
			if cause := v.Kept.Cause; cause.Constructor != c.cause {
				testkit.Contains(t, strings.Split(testkit.Read(t, cause.File), "\n")[cause.Line-1], c.cause)
			}
		})
	}
}

func TestAKeptConverterStillRunsAndCannotBeDeletedUnseen(t *testing.T) {
	p := provider{apis: nameToTitle, converters: custom(rareUp, copyDown)}
	entries := p.prove(t)[0].Entries
	config, err := p.adopted(t, entries)
	testkit.Must(t, err)
	testkit.Contains(t, p.convert(t, config, v1, v2, `{"name":"legacy-7f3a"}`), `{"title":"default"}`)

	p.converters = nil
	_, err = p.adopted(t, entries)
	testkit.Contains(t, fmt.Sprint(err), "stands for converters that are gone")
}

func TestTheMaintainersRulesAreJudgedAndLeftAlone(t *testing.T) {
	p := provider{apis: []api{apiOf[named](), apiOf[both]()}, converters: append(copyBut(), copyBut()...)}
	p.rules = "copy: {from: name, to: title}"
	if v := p.prove(t)[0]; v.Entries != nil || v.Kept == nil || !v.Kept.Unguarded || !v.Kept.Differs {
		t.Errorf("a wrong rule: %s", testkit.JSON(t, v))
	}
	p = provider{apis: nameToTitle, converters: custom(rareUp, copyDown), rules: "hook: upjetConverters"}
	if v := p.prove(t)[0]; v.Entries != nil || v.Kept == nil || v.Kept.Unguarded {
		t.Errorf("a second run: %s", testkit.JSON(t, v))
	}
}

func TestAControllerOfAnOlderVersionNeedsUpjetsAnnotation(t *testing.T) {
	testkit.Contains(t, testkit.JSON(t, optional(v1).prove(t)[0].Kept), "the controller reconciles v1beta1")
}

func TestLaterVersionsAreRestatedWhereTheOldestAreNot(t *testing.T) {
	p := provider{apis: []api{apiOf[named](), apiOf[twin](), apiOf[titled]()}}
	p.converters = append(renames(v2, v3), ujconversion.NewCustomConverter(v1, v3,
		func(xpresource.Managed, xpresource.Managed) error { return errors.New("no way") }))
	want := hooked + ` v1beta3 [{"move":{"from":"name","to":"title"}}]`
	if got := rulesOf(t, p.prove(t)[0]); got != want {
		t.Errorf("the rules are %s", got)
	}
}

func TestVersionsThatConvgenConvertsAreNotJudged(t *testing.T) {
	const lock = "format: 1\nbumps:\n- phase: served\n  kinds:\n" +
		"  - {kind: Thing.demo.convgen.dev, from: v1beta1, to: v1beta2, removed: [name]}\n"
	for _, p := range []provider{{apis: nameToTitle}, {apis: nameToTitle, converters: renames(v1, v2), lock: lock}} {
		if verdicts := p.prove(t); len(verdicts) > 0 {
			t.Errorf("the verdicts are %s", testkit.JSON(t, verdicts))
		}
	}
}
