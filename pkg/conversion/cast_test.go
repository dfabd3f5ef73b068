package conversion_test

import (
	"encoding/json"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestANumberGivesOneTextHoweverItIsSpelled(t *testing.T) {
	converter := converterFor(t, testkit.CRD(t, "Thing", "for: {ttl: num}", "for: {ttl: str}"), "")
	for digits, text := range map[json.Number]string{
		"2592000.0": "2592000", "2.592e6": "2592000", "1.50": "1.5", "-0.0": "0", "9007199254740993": "9007199254740993",
	} {
		got := convert(t, converter, testkit.Whole("Thing", "v1beta1", object{"for": object{"ttl": digits}}), "v1beta2")
		same(t, string(digits), testkit.Whole("Thing", "v1beta2", object{"for": object{"ttl": text}}), got)
		if preserved(got) != "" {
			t.Errorf("%s left the record %s", digits, preserved(got))
		}
	}
}
