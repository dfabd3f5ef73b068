package constraint

import (
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"github.com/convgen/convgen/internal/crd/validator"
)

// FormatSamples has a text in each format that the API server checks.
var FormatSamples = map[string]string{
	"duration": "30s", "date": "2024-02-29", "date-time": "2024-02-29T12:00:00Z", "byte": "YQ==",
	"uri": "https://example.org", "email": "a@example.org", "hostname": "example.org",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "cidr": "192.0.2.0/24", "mac": "00:00:5e:00:53:01",
	"uuid": "6f1b6f0c-0000-4000-8000-000000000000", "uuid3": "6f1b6f0c-0000-3000-8000-000000000000",
	"uuid5": "6f1b6f0c-0000-5000-8000-000000000000", "bsonobjectid": "6f1b6f0c0000400080000000",
	"hexcolor": "#FFFFFF", "rgbcolor": "rgb(0,0,0)", "isbn10": "0000000000", "isbn13": "9780000000002",
	"creditcard": "4111111111111111", "ssn": "000-00-0000",
}

// formatTexts also have a host name that is no Kubernetes name, and a text that is in no format.
var formatTexts = append(slices.Sorted(maps.Values(FormatSamples)), "Example.org", "?")

var widerFormat = map[string]string{
	"uuid3": "uuid", "uuid4": "uuid", "uuid5": "uuid", "isbn10": "isbn", "isbn13": "isbn",
	"k8sshortname": "k8slongname",
}

// format also takes int32 and float as ranges. Not every API server checks those, but no Go client can read past them.
func (p *problem) format(at *place, name string) *formula {
	name = strings.ReplaceAll(name, "-", "")
	within := func(low, high float64) *formula {
		return not(or(p.compare(at, isBelow, low), p.compare(at, isAbove, high)))
	}
	switch {
	case name == "int32" && at.kinds&number != 0:
		return within(math.MinInt32, math.MaxInt32)
	case name == "float" && at.kinds&number != 0:
		return within(-math.MaxFloat32, math.MaxFloat32)
	case name == "password" || !validator.ChecksFormat(name):
		return always
	}
	own := p.atom(condition{test: hasFormat, operand: sample{text: name}, place: at})
	if !strfmt.Default.Validates(name, "") {
		own = and(own, p.hasSize(at, 1))
	}
	return implies(p.is(at, text), and(own, p.format(at, widerFormat[name])))
}
