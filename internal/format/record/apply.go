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
	// InApply says that the object has an applier, and a resourceVersion, which it lacks on its way to or from etcd.
	InApply bool
	// ManagedAtBoth says that it has a manager at the source version and one at the target. A dry run and
	// admission convert there and back: if only the way back gave markers, users would get them.
	ManagedAtBoth bool
}

// IsPruned reports whether the API server may have pruned the object's metadata.
func (a Apply) IsPruned() bool { return a.APIServer && !a.HasUID && !a.HasManagedFields }

// Marks reports whether the API server may be converting the object to see what an apply removes.
func (a Apply) Marks() bool { return a.APIServer && a.InApply && a.ManagedAtBoth || a.IsPruned() }

// RestoresBlocks reports whether a null may be what the API server has left of a pruned block.
func (a Apply) RestoresBlocks() bool { return a.APIServer && a.InApply || a.IsPruned() }

// AlwaysRecords reports whether the hop leaves even an empty record, which says that nothing moved.
func (a Apply) AlwaysRecords() bool { return a.APIServer && a.Merges && !a.Down }

// Mirrors reports whether each value that may have moved goes to both of its paths.
func (a Apply) Mirrors() bool { return a.IsPruned() && a.Merges && a.Down && !a.Recorded }
