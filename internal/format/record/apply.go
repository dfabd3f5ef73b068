package record

// Apply is what the rules for server-side apply go by, for one hop over one object.
type Apply struct {
	// Guarded says that an API server calls, and that the hop moves into an existing field.
	Guarded bool
	Down    bool
	// Recorded says that the opposite hop left a record.
	Recorded bool
	// Pruned says that the object has neither a uid nor managedFields. Every real one has either.
	Pruned bool
}

// AlwaysRecords reports whether the hop leaves even an empty record, which says that nothing moved.
func (a Apply) AlwaysRecords() bool { return a.Guarded && !a.Down }

// Mirrors reports whether each value that may have moved goes to both of its paths.
func (a Apply) Mirrors() bool { return a.Guarded && a.Down && !a.Recorded && a.Pruned }
