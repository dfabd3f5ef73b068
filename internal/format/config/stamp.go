package config

import (
	"fmt"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/strictyaml"
)

// ParseStamp reads the annotation [StampKey] of the CRD at a position.
func ParseStamp(at document.Position, text string) (*Config, error) {
	stamped, err := Parse(annotationAt(at, StampKey), []byte(text))
	return stamped, withStampAdvice(at, err)
}

// ParseMayReplace reads the annotation [MayReplaceKey] of the CRD at a position.
func ParseMayReplace(at document.Position, text string) (m MayReplace, err error) {
	err = strictyaml.Read(annotationAt(at, MayReplaceKey), []byte(text), func(v strictyaml.Value) {
		v.Fields(m.keys())
	})
	return m, withStampAdvice(at, err)
}

func annotationAt(at document.Position, key string) string {
	return fmt.Sprintf("%s: annotation %s", at, key)
}

func withStampAdvice(at document.Position, err error) error {
	if err == nil {
		return nil
	}
	const advice = "a later convgen may have stamped these rules; upgrade it, or run generate --stamp again"
	return fmt.Errorf("%w\n%s: %s", err, at, advice)
}
