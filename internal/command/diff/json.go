package diff

import (
	"encoding/json"
	"io"

	"github.com/convgen/convgen/pkg/migration"
)

// JSON writes {"changes": [...]}.
func JSON(w io.Writer, changes []migration.Change) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Changes []migration.Change `json:"changes"`
	}{append([]migration.Change{}, changes...)})
}
