package conversion_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/conversion"
)

func TestOddValuesStayInPlace(t *testing.T) {
	widgets := caseConverter(t, "widget")
	for given, want := range map[string]string{
		"for: {disk: text, legacyMode: [1]}":                  "",
		"{for: {disk: [text]}, init: {zone: [a], labels: 1}}": "",
		"{for: 1, init: {zone: a}}":                           "",
		"{for: {zone: null}, init: {zone: a, size: null}}":    "{for: {zone: a}, init: {}}",
		"{for: {disk: {sizeGb: 1}}, init: {disk: {type: a}}}": "{for: {disk: {sizeGb: 1, type: a}}, init: {disk: {}}}",
	} {
		if want == "" {
			want = given
		}
		same(t, given, whole(t, "Widget", "v1beta2", want), convert(t, widgets, whole(t, "Widget", "v1beta1", given), "v1beta2"))
	}
}

func TestErrorsSayWhatAndWhere(t *testing.T) {
	widgets := caseConverter(t, "widget")
	for given, want := range map[string]string{
		`{"kind":`: "invalid JSON at byte 8",
		`[]`:       "needs an apiVersion and a kind",
		`{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Other"}`:                                                            "no plan converts this kind",
		`{"apiVersion":"demo.convgen.dev/v9","kind":"Widget","metadata":{"namespace":"n","name":"w"}}`:                        `"n/w" from v9 to v1beta2: it has no version "v9"; use one of v1beta1, v1beta2`,
		`{"apiVersion":"demo.convgen.dev/v1beta1","kind":"Widget","metadata":1,"spec":{"forProvider":{"legacyMode":"lost"}}}`: "metadata.annotations cannot take",
	} {
		if _, err := widgets.Convert([]byte(given), "v1beta2"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", given, err, want)
		}
	}
}

func TestBrokenPlansAreErrors(t *testing.T) {
	plan := testkit.JSON(t, caseProject(t, "gadget").Kinds[0].Plan)
	given := []byte(testkit.JSON(t, whole(t, "Gadget", "v1beta1", "for: {}")))
	for _, change := range [][3]string{
		{`"format":1`, `"format":2`, "has format 2"},
		{`{"cast":`, `{"teleport":`, "a step that this release does not know"},
		{`"path":"spec.forProvider.retention"`, `"path":"spec.nowhere"`, "spec.nowhere: the plan's types lack this path"},
		{`"from":"network"`, `"from":""`, "does not join two fields"},
		{`"from":"name"`, `"from":"nothing"`, "types lack this path"},
		{`"str"`, `"text"`, "unknown type"},
	} {
		converter := conversion.NewEmbedded(conversion.EmbeddedPlan{Group: testkit.Group, Kind: "Gadget", JSON: strings.Replace(plan, change[0], change[1], 1)})
		if _, err := converter.Convert(given, "v1beta2"); err == nil || !strings.Contains(err.Error(), change[2]) {
			t.Errorf("%s: got %v", change[1], err)
		}
	}
}

// hooked is a Go type that lacks fields of its CRD, and always writes others.
type hooked struct {
	Metadata struct {
		Name        string            `json:"name"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		ForProvider struct {
			Size  int    `json:"size"`
			Label string `json:"label"`
		} `json:"forProvider"`
	} `json:"spec"`
}

func TestOnlyAHooksChangesAreKept(t *testing.T) {
	const version = "for: {size: int, label: str, other: str}"
	converter := converterFor(t, testkit.CRD(t, "Thing", version, version), "[hook: double]")
	hook := conversion.WithHooks(conversion.NewHook("Thing."+testkit.Group, "double",
		func(source, result *hooked) error {
			result.Spec.ForProvider.Size = 2 * source.Spec.ForProvider.Size
			result.Metadata.Name, result.Metadata.Annotations["seen"], result.Metadata.Annotations[record.Key] = "renamed", "yes", "forged"
			return nil
		},
		func(_, _ *hooked) error { return errors.New("no way back") }))

	given := whole(t, "Thing", "v1beta1", "for: {size: 2, other: x, label: 7}")
	got := convert(t, converter, given, "v1beta2", hook)
	same(t, "hooked", annotated(whole(t, "Thing", "v1beta2", "for: {size: 4, other: x, label: 7}"), "seen", "yes"), got)
	if preserved(got) != "" {
		t.Errorf("a hook wrote the record %q", preserved(got))
	}
	if _, err := converter.Convert([]byte(testkit.JSON(t, got)), "v1beta1", hook); err == nil || !strings.Contains(err.Error(), "hook double: no way back") {
		t.Errorf("got %v", err)
	}
	if _, err := converter.Convert([]byte(testkit.JSON(t, given)), "v1beta2"); !errors.Is(err, conversion.ErrMissingHook) || !errors.Is(converter.CheckHooks(), conversion.ErrMissingHook) {
		t.Errorf("without the hook: %v", err)
	}
}

// A provider links these packages, so they must stay light.
