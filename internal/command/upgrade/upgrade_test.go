package upgrade

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/shell"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
)

// outline reads "v1 v2* (v3)": the stored version has a star, and one that is not served has brackets.
func outline(text string) (v versions) {
	for marked := range strings.FieldsSeq(text) {
		name := strings.Trim(marked, "()*")
		v.all = append(v.all, name)
		if !strings.Contains(marked, "(") {
			v.served = append(v.served, name)
		}
		if strings.Contains(marked, "*") {
			v.storage = name
		}
	}
	return v
}

func TestWhatAReleaseMeansForAKind(t *testing.T) {
	for _, c := range []struct{ now, next, want string }{
		{"v1*", "v1* v2", "retire [], move []: serves v2"},
		{"v1* v2", "v1* v2", "retire [], move [v1]: "},
		{"v1* v2", "v1 v2*", "retire [], move []: stores v2"},
		{"v1 v2*", "v1 v2*", "retire [v1], move [v1]: "},
		{"v1 v2*", "v2*", "retire [v1], move [v1]: removes v1"},
		{"v1 v2*", "(v1) v2*", "retire [v1], move [v1]: stops serving v1"},
		{"v1 v2*", "v2* v3", "retire [v1], move [v1]: serves v3, removes v1"},
		{"(v1) v2*", "v2*", "retire [v1], move []: removes v1"},
		{"v1 v2 v3*", "v1 v2 v3*", "retire [v1 v2], move [v1 v2]: "},
		{"v1 v2 v3*", "v3*", "retire [v1 v2], move [v1 v2]: removes v1 and v2"},
		{"v2*", "v1 v2*", "back, retire [], move []: serves v1"},
		{"v1 v2*", "v1* v2", "back, retire [], move []: stores v1"},
		{"v1* v2", "v1*", "back, pause, retire [v2], move [v2]: removes v2"},
		{"v2*", "v1*", "back, pause, retire [v2], move [v2]: serves v1, stores v1, removes v2"},
		{"v1*", "v2*", "retire [v1], move [v1]: serves v2, stores v2, removes v1"},
	} {
		isInstalled, got := c.now == c.next, ""
		k := &kind{now: outline(c.now), next: outline(c.next), hasWebhook: true, isSame: isInstalled}
		k.stored = k.now.all
		if k.goesBack() {
			got += "back, "
		}
		if k.losesNewest() {
			got += "pause, "
		}
		moved := xslices.Filter(k.now.all, func(v string) bool { return k.isOutdated(v, isInstalled) })
		if got += fmt.Sprintf("retire %v, move %v: %s", k.leaving(isInstalled), moved, k.change()); got != c.want {
			t.Errorf("from %s to %s: got %q, want %q", c.now, c.next, got, c.want)
		}
	}
}

func TestEveryServerGetsItsTime(t *testing.T) {
	now, both := time.Unix(1e9, 0), []string{"v1", "v2"}
	for name, c := range map[string]struct {
		kind kind
		want time.Duration
	}{
		"changed just now":         {kind{stored: both, changed: now.Add(-10 * time.Second)}, 50 * time.Second},
		"changed long ago":         {kind{stored: both, changed: now.Add(-time.Hour)}, 0},
		"a clock that is behind":   {kind{stored: both, changed: now.Add(time.Hour)}, time.Minute},
		"a CRD that does not tell": {kind{stored: both}, time.Minute},
		"only ever one was stored": {kind{stored: both[:1], changed: now}, 0},
	} {
		if got := unsettled([]*kind{&c.kind}, time.Minute, now); got != c.want {
			t.Errorf("%s: waits %s, want %s", name, got, c.want)
		}
	}
}

func TestAShellReadsTheWordsAsTheyWere(t *testing.T) {
	words := []string{"plain/a:v1@b", "", "two words", "it's", `"$HOME" \`, "a;b|c&*", "~", "#", "new\nline", "é"}
	printed, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '<%s>' `+shell.Line(words)).Output()
	if want := "<" + strings.Join(words, "><") + ">"; err != nil || string(printed) != want {
		t.Errorf("got %q, %v; want %q", printed, err, want)
	}
}

// standingOf has one kind with one object, and a healthy Provider.
func standingOf(running, source, now, next string) (*standing, *kind) {
	k := &kind{name: "A.acme.io", now: outline(now), next: outline(next), objects: 1}
	own := new(packageObject)
	own.Spec.Package, own.Spec.Image = running, running
	own.Status.Conditions = []metav1.Condition{{Type: "Healthy", Status: metav1.ConditionTrue}}
	own.Status.ObjectRefs = slices.Grow(own.Status.ObjectRefs, 1)[:1]
	r := &run{Options: Options{Package: source, IsReference: source != "-"}}
	return &standing{run: r, kinds: []*kind{k}, provider: &provider{own, own}, isChecked: true}, k
}

func TestTheTagsTellARollback(t *testing.T) {
	for source, want := range map[string]bool{"r.io/sql:v1.3.0": false, "r.io/sql:v1.1.0": true, "r.io/sql:v1": true} {
		if s, _ := standingOf("r.io/sql:v1.2.0", source, "v1 v2*", "v1* v2"); s.goesBack() != want {
			t.Errorf("%s: got %t", source, !want)
		}
	}
}

func TestTheNextStepLeadsOn(t *testing.T) {
	const later = "r.io/sql:v1.3.0"
	for _, c := range []struct {
		source, now, next string
		blockers          []finding.Code
		want              string
	}{
		{later, "v1 v2*", "v2*", []finding.Code{finding.OldManifest}, "convgen migrate"},
		{later, "v1* v2", "v1*", []finding.Code{finding.OldManifest}, "revert the commit"},
		{later, "v1* v2", "v1* (v2)", []finding.Code{finding.OldManifest}, "revert the commit"},
		{later, "v1* v2", "v1*", nil, "unpause the objects"},
		{later, "v1 v2*", "v2*", []finding.Code{finding.NeedsHook}, "check the kinds that have a hook"},
		{later, "v1 v2*", "v2*", []finding.Code{finding.NeedsHook, finding.ValuePruned}, "mend what is listed"},
		{"-", "v1 v2*", "v2*", []finding.Code{finding.ValuePruned}, "convgen upgrade - < "},
	} {
		s, k := standingOf("r.io/sql:v1.2.0", c.source, c.now, c.next)
		for _, code := range c.blockers {
			s.add(code.At(k.at(""), "a problem", "a remedy"))
		}
		testkit.Contains(t, fmt.Sprint(s.report(nil).Next), c.want)
	}
}

func TestATagThatHasMovedIsNamed(t *testing.T) {
	s, _ := standingOf("r.io/sql:v1", "r.io/sql:v1", "v1*", "v1* v2")
	s.checkProvider()
	testkit.Contains(t, fmt.Sprint(s.blockers), "the tag has moved")
}

func TestTheLastStepHasRisksToo(t *testing.T) {
	for next, want := range map[string]int{"v1 v2*": 0, "(v1) v2*": 1, "v1 v2 v3*": 1, "(v1) v2 v3*": 2} {
		if _, k := standingOf("", "", "v1* v2", next); len(k.risks()) != want {
			t.Errorf("to %s: got %v, want %d", next, k.risks(), want)
		}
	}
}

func TestWhiteSpaceChangesNoSchema(t *testing.T) {
	with := func(text string) *apiextensionsv1.CustomResourceValidation {
		props := &apiextensionsv1.JSONSchemaProps{Default: &apiextensionsv1.JSON{Raw: []byte(text)}}
		return &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: props}
	}
	if !isSameSchema(with(`["*"]`), with("[\r\n \"*\" ]")) || isSameSchema(with(`["a"]`), with(`[" a"]`)) {
		t.Error("only the white space within a string may count")
	}
}
