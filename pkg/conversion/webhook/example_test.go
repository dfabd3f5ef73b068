package webhook_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/webhook"
)

func ExampleNewHandler() {
	// A provider gets its converter from the generated package.
	converter := conversion.NewEmbedded(conversion.EmbeddedPlan{Group: "example.org", Kind: "Disk", JSON: `{
		"format": 1, "group": "example.org", "kind": "Disk",
		"versions": [{"name": "v1", "types": {"spec": {"size": "str"}}}, {"name": "v2", "types": {"spec": {"size": "int"}}}],
		"hops": [{"from": "v1", "to": "v2", "steps": [{"cast": {"path": "spec.size"}}]}]}`})
	handler, err := webhook.NewHandler(converter)
	if err != nil {
		log.Fatal(err)
	}

	request := httptest.NewRequest(http.MethodPost, webhook.Path, strings.NewReader(`{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "ConversionReview",
		"request": {"uid": "1", "desiredAPIVersion": "example.org/v2", "objects": [
			{"apiVersion":"example.org/v1","kind":"Disk","metadata":{"name":"a"},"spec":{"size":"10"}}]}}`))
	request.Header.Set("Content-Type", "application/json")
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, request)
	fmt.Println(answer.Body)
	// Output:
	// {"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview","response":{"uid":"1","convertedObjects":[{"apiVersion":"example.org/v2","kind":"Disk","metadata":{"name":"a"},"spec":{"size":10}}],"result":{"status":"Success"}}}
}
