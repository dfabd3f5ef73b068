// Package record keeps an import path that the tests in promised/ name. Use internal/format/record.
package record

import "github.com/convgen/convgen/internal/format/record"

// Mark says what an entry of the annotation means.
type Mark = record.Mark

// The marks of the first release, so that none can be removed.
const (
	Saved     Mark = record.Saved
	Was       Mark = record.Was
	Gave      Mark = record.Gave
	Surplus   Mark = record.Surplus
	Keyed     Mark = record.Keyed
	Items     Mark = record.Items
	Moved     Mark = record.Moved
	Lost      Mark = record.Lost
	Displaced Mark = record.Displaced
	Made      Mark = record.Made
	Emptied   Mark = record.Emptied
	Bare      Mark = record.Bare
	Remade    Mark = record.Remade
	Unmade    Mark = record.Unmade
	Pruned    Mark = record.Pruned
	Kept      Mark = record.Kept
	Filled    Mark = record.Filled
	Blank     Mark = record.Blank
	Orphan    Mark = record.Orphan
)
