package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A ratio means something only if both sides do the same work, and succeed.
func TestBothSidesGiveTheSameObject(t *testing.T) {
	s, err := theSubjects()
	if err != nil {
		t.Fatal(err)
	}
	if text, err := json.Marshal(s.typical); err != nil || len(text) < 4500 || len(text) > 5500 {
		t.Errorf("the typical object has %d bytes (%v), not about 5 KB", len(text), err)
	}
	var hub upjetHub
	if err := (&upjetSpoke{Cluster: *s.typical}).ConvertTo(&hub); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(hub.Spec, s.converted.Spec) + cmp.Diff(hub.Status.AtProvider, s.converted.Status.AtProvider); diff != "" {
		t.Error(diff)
	}
	checkCELRules(t, s)
	checkAdapted(t, s)
	known := map[string]bool{}
	for _, c := range s.cases() {
		if known[c.name] = true; c.run() != nil {
			t.Errorf("%s: %v", c.name, c.run())
		}
	}
	for _, row := range slices.Concat(besideUpjet, besideTheLeast, tenfold) {
		if !known[row.ours] || !known[row.other] {
			t.Errorf("a row names no case: %+v", row)
		}
	}
}

// An expression that fails would be cheap, and the review would still succeed.
func checkCELRules(t *testing.T, s *subjects) {
	for want, handler := range map[string]http.Handler{
		`"version":"v1.34"`: s.celValue, `"version":"eu-west-1/1.34"`: s.celBlock, `"team":"vplatform"`: s.celMap,
	} {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/convert", bytes.NewReader(reviewOf(s.typical, 1, "v1beta2"))))
		if text := answer.Body.String(); !strings.Contains(text, want) || strings.Contains(text, "gave") {
			t.Errorf("want %s, and nothing saved: %s", want, text)
		}
	}
}

func TestAProcessThatFailsIsNotMeasured(t *testing.T) {
	version := []string{"go", "version"}
	if took, err := (process{version, 0, "go version"}).measure(t.TempDir()); err != nil || took.wall <= 0 {
		t.Errorf("got %+v, %v", took, err)
	}
	for _, wrong := range []process{{version, 1, "go version"}, {version, 0, "something else"}} {
		if _, err := wrong.measure(t.TempDir()); err == nil {
			t.Errorf("%+v was measured", wrong)
		}
	}
}

func TestWithoutTheCorpusItSaysWhatItSkips(t *testing.T) {
	t.Setenv("CONVGEN_CORPUS", t.TempDir())
	var out strings.Builder
	if err := benchProvider(&out, func(string) bool { return true }, 1); err != nil || !strings.Contains(out.String(), "are skipped: ") {
		t.Errorf("got %q, %v", &out, err)
	}
}
