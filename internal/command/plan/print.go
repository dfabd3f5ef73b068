package plan

import (
	"fmt"
	"io"
	"strings"

	"github.com/convgen/convgen/internal/tree/gojson"
)

// WriteJSON prints an outcome a line.
func (f *Forecast) WriteJSON(w io.Writer) error {
	for _, outcome := range f.Outcomes {
		if err := gojson.Write(w, outcome, ""); err != nil {
			return err
		}
	}
	return nil
}

// WriteText prints the outcomes with their notes, and the totals.
func (f *Forecast) WriteText(w io.Writer) error {
	var text strings.Builder
	counts, uncertain := map[Action]int{}, 0
	for _, outcome := range f.Outcomes {
		counts[outcome.Action]++
		action := string(outcome.Action)
		if outcome.Uncertain {
			action, uncertain = "may "+action, uncertain+1
		}
		fmt.Fprintf(&text, "%-7s %s %s", action, outcome.Kind, outcome.Name)
		if len(outcome.Paths) > 0 {
			fmt.Fprintf(&text, ": %s", strings.Join(outcome.Paths, ", "))
		}
		text.WriteByte('\n')
		for _, note := range outcome.Notes {
			fmt.Fprintf(&text, "        %s\n", note)
		}
	}
	fmt.Fprintf(&text, "%d to create, %d to update, %d to replace, %d to delete, %d unchanged",
		counts[Create], counts[Update], counts[Replace], counts[Delete], counts[None])
	if uncertain > 0 {
		fmt.Fprintf(&text, "; %d uncertain", uncertain)
	}
	_, err := fmt.Fprintln(w, &text)
	return err
}
