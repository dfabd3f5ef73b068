package step_test

import (
	"testing"

	"github.com/convgen/convgen/internal/format/step"
)

func TestMayRead(t *testing.T) {
	for expression, want := range map[string]bool{
		"'constant'":                    false,
		"self.host + self.portName":     false,
		"self.?other.orValue('port')":   false,
		"self.other.port":               false,
		"string(self.port)":             true,
		"has(self.port)":                true,
		"self.?port.orValue(1)":         true,
		"self\n  .port":                 true,
		"[self].map(block, block.port)": true,
		"self.exists (key, key != '')":  true,
		"self.max__dash__port":          true,
		"self['po' + 'rt']":             true,
	} {
		if got := step.MayRead(expression, "port"); got != want {
			t.Errorf("%s: got %t", expression, got)
		}
	}
}
