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
	} {
		want := standard(t, []byte(text))
		var parser jsontree.Parser
		for name, parse := range map[string]func(string) (*jsontree.Node, error){"Parse": parser.Parse, "ParseToScan": parser.ParseToScan} {
			if root, err := parse(text); err != nil || !reflect.DeepEqual(opened(root), want) {
				t.Errorf("%s misreads %.40s (%v)", name, text, err)
			}
		}
	}
}
