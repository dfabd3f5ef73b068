package record

// Apply is what the rules for server-side apply go by, for one hop over one object.
// The engine and typed functions give the facts, and only this file draws conclusions.
type Apply struct {
	// APIServer says that one calls, and Merges that the hop has several sources for a field.
	APIServer, Merges bool
	Down              bool
	// Recorded says that the opposite hop left a record.
	Recorded bool
	// A real object has either. One that the API server has pruned to work out ownership has neither.
	HasUID, HasManagedFields bool
	// Applied says that the object has a manager who applies, and a resourceVersion. To and from etcd it has none.
	Applied bool
}

// IsPruned reports whether the API server may have pruned the object's metadata.
func (a Apply) IsPruned() bool { return a.APIServer && !a.HasUID && !a.HasManagedFields }

// MayBeInApply reports whether the API server may be working out what an apply removes.
func (a Apply) MayBeInApply() bool { return a.APIServer && a.Applied || a.IsPruned() }

// ExpectsPruning reports whether the result may come back with its record, and without some of its fields.
// The record then also has what the way back could otherwise tell from those fields.
func (a Apply) ExpectsPruning() bool { return a.APIServer && a.Applied && a.Merges && !a.Down }

// AlwaysRecords reports whether the hop leaves even an empty record, which says that nothing moved.
func (a Apply) AlwaysRecords() bool { return a.APIServer && a.Merges && !a.Down }

// Mirrors reports whether each value that may have moved goes to both of its paths.
func (a Apply) Mirrors() bool { return a.IsPruned() && a.Merges && a.Down && !a.Recorded }
