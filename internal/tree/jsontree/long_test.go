package jsontree_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

func TestLongAndDenseTextsOpenLikeOthers(t *testing.T) {
	var members strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&members, `"k%d": [%d, {}, [[]]],`, i%18_000, i)
	}
	for _, text := range []string{
		"{" + members.String() + `"z":1}`, "[" + strings.Repeat(`{"a":[]}, 1,`, 10_000) + "null]", `[[],{"a":[[1],{}]},[2]]`,
		"[{}," + strings.Repeat("1,", 40_000) + "[2]]", `{"a":[` + strings.Repeat("[],", 3000) + `1],"b":{"c":[1,{"d":2}]},"e":"the end of the text"}`,
	} {
		want := standard(t, []byte(text))
		if root, err := jsontree.Parse(text); err != nil || !reflect.DeepEqual(opened(root), want) {
			t.Errorf("Parse misreads %.40s (%v)", text, err)
		}
		checkStream(t, text, want)
	}
}
