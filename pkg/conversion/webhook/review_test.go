package webhook

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

// serversReview has its fields in the API server's order, so its objects are converted before its end is read.
func serversReview(objects ...string) string {
	return `{"kind":"ConversionReview","apiVersion":"apiextensions.k8s.io/v1","request":{"uid":"the-uid",` +
		`"desiredAPIVersion":"demo.convgen.dev/v1beta2","objects":[` + strings.Join(objects, ",") + "]}}\n"
}

func TestTheOrderOfAReviewsFieldsChangesNoAnswer(t *testing.T) {
	h := widgetHandler(t)
	for _, objects := range [][]string{nil, {widget("w", "z")}, manyWidgets()} {
		want := post(h, reviewOf("v1beta2", objects...)).Body.String()
		testkit.Contains(t, want, "Success")
		const head, version = `"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview"`, `"desiredAPIVersion":"demo.convgen.dev/v1beta2"`
		list := "[" + strings.Join(objects, ",\r\n ") + " ]"
		for _, body := range []string{
			serversReview(objects...),
			`{"request":{"uid":"the-uid",` + version + `,"objects":` + list + `},` + head + `}`,
			` { ` + head + `, "request" : { ` + version + `, "objects" : ` + list + `, "uid" : "the-uid" } } `,
			`{` + head + `,"other":{"uid":"a","objects":[1]},"request":{"uid":"the-uid",` + version + `,"obj\u0065cts":` + list + `,"kind":1},"uid":2}`,
		} {
			if got := post(h, body).Body.String(); got != want {
				t.Errorf("%.200s gives %.200s", body, got)
			}
		}
	}
	for _, none := range []string{`"objects":null`, `"others":[1]`} {
		if got := response(t, post(h, strings.Replace(serversReview(), `"objects":[]`, none, 1))); got.Result.Status != "Success" {
			t.Errorf("%s: %+v", none, got.Result)
		}
	}
}

// Once a part of the answer is sent, it is too late for a status of 400.
func TestABodyThatGoesWrongAfterItsFirstObjectNeverSucceeds(t *testing.T) {
	useCores(t, 4)
	h, last := widgetHandler(t), widget("last", "z")
	for ending, want := range map[string]string{
		"":                                  "invalid JSON",
		"," + last[:50]:                     "invalid JSON",
		",]}}":                              "invalid JSON",
		last + "]}}":                        "invalid JSON",
		"]}":                                "invalid JSON",
		"]}}{}":                             "invalid JSON",
		",5,tru]}}":                         "invalid JSON",
		`],"objects":[]}}`:                  "give each once",
		`],"desiredAPIVersion":"a/v1"}}`:    "give each once",
		`]},"request":{"uid":"another"}}`:   "give each once",
		`]},"kind":"NotAConversionReview"}`: "give each once",
	} {
		short := post(h, strings.Replace(serversReview(last), "]}}\n", ending, 1))
		if short.Code != http.StatusBadRequest || !strings.Contains(short.Body.String(), want) {
			t.Errorf("%s: %d %s", ending, short.Code, short.Body)
		}
		long := response(t, post(h, strings.Replace(serversReview(manyWidgets()...), "]}}\n", ending, 1)))
		if long.Result.Status != "Failure" || !strings.Contains(long.Result.Message, want) {
			t.Errorf("%s, after many: %+v", ending, long.Result)
		}
		checkNoRoomIsKept(t, h.turns)
	}
}

// Batches start where the text looks like an object of the review, and here that is mostly inside one.
func TestObjectsInsideObjectsAreNotConverted(t *testing.T) {
	h := widgetHandler(t)
	for _, every := range []int{1, 2, 7, 50} {
		objects := manyWidgets()
		for i := 0; i < len(objects); i += every {
			inner := strings.Repeat(widget(fmt.Sprint("inner", i), strings.Repeat("z", 500))+",", 1+i%9)
			objects[i] = strings.Replace(objects[i], `"spec"`, `"free":[`+inner+`1],"spec"`, 1)
		}
		useCores(t, 1)
		want := post(h, serversReview(objects...))
		useCores(t, 4)
		if got := post(h, serversReview(objects...)); got.Body.String() != want.Body.String() || len(response(t, got).ConvertedObjects) != len(objects) {
			t.Errorf("with some in every %d, the answer differs", every)
		}
		checkNoRoomIsKept(t, h.turns)
	}
}

func TestABodyThatGoesWrongIsNotDelegated(t *testing.T) {
	h := widgetHandler(t)
	h.others = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	body := serversReview(strings.Replace(widget("w", "z"), "Widget", "Other", 1))
	if whole, cut := post(h, body).Code, post(h, body[:len(body)-2]).Code; whole != http.StatusTeapot || cut != http.StatusBadRequest {
		t.Errorf("the whole body gets %d, and one that is cut short %d", whole, cut)
	}
}
