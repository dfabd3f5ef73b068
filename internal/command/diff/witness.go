package diff

import (
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/convgen/convgen/pkg/migration"
)

func writeWitness(w io.Writer, indent string, c migration.ReleaseChange) {
	witness := c.Witness
	if witness == nil {
		return
	}
	line := func(label, text string) { fmt.Fprintf(w, "%s%-11s %s\n", indent, label+":", shortened(oneLine(text))) }
	line("witness", string(witness.Object))
	if witness.Update != nil {
		line("updated to", string(witness.Update))
	}
	line(witness.Result, witness.Message)
	switch {
	case witness.Result == "changed" || c.Change.Change == migration.DefaultChanged:
		line("ratcheting", "does not apply to defaults")
	case witness.Result == "pruned" || c.Change.Change == migration.Removed:
		line("ratcheting", "does not apply to pruning")
	case witness.Update != nil:
		line("ratcheting", "does not apply to a transition rule")
	case witness.SparedUntil != "":
		line("ratcheting", "spares a stored object until "+witness.SparedUntil+" changes")
	default:
		line("ratcheting", "does not spare stored objects")
	}
}

func shortened(text string) string {
	const most = 600
	if count := utf8.RuneCountInString(text); count > most {
		return fmt.Sprintf("%.*s... (%d characters; -o json has all)", most, text, count)
	}
	return text
}
