package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/convgen/convgen/examples/bench/internal/conversions"
)

func TestTheWebhookThatDoesNoWorkAnswersAsConvgenDoes(t *testing.T) {
	convgen, err := conversions.Handler()
	if err != nil {
		t.Fatal(err)
	}
	answer := func(handler http.HandlerFunc, uid, name string) string {
		object := map[string]any{"apiVersion": group + "/v1beta1", "kind": "Cluster", "metadata": map[string]string{"name": name, "uid": "7"}}
		body := bytes.Replace(reviewOf(&object, 2, "v1beta2"), []byte(`"uid":"1"`), []byte(`"uid":"`+uid+`"`), 1)
		recorder := httptest.NewRecorder()
		handler(recorder, httptest.NewRequest(http.MethodPost, "/convert", bytes.NewReader(body)))
		return recorder.Body.String()
	}
	idle := newReplay(convgen)
	answer(idle.record, "1", "a")
	answer(idle.record, "2", "b")
	if got, want := answer(idle.ServeHTTP, "3", "a"), answer(convgen.ServeHTTP, "3", "a"); got != want || !strings.Contains(got, "Success") {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := answer(idle.ServeHTTP, "4", "c"); !strings.Contains(got, "not recorded") {
		t.Errorf("another object got %s", got)
	}
}

func TestWithoutKubeAPIServerItSaysWhatItSkips(t *testing.T) {
	t.Setenv("KUBEBUILDER_ASSETS", "")
	var out strings.Builder
	if err := benchList(&out, 1); err != nil || !strings.Contains(out.String(), "skipped: set KUBEBUILDER_ASSETS") {
		t.Errorf("got %q, %v", &out, err)
	}
}
