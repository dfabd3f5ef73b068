package conversion

// Function converts between two versions' Go types. It takes pointers, and overwrites the result.
type Function = func(source, result any, options ...Option) error

// WithFunctions returns a converter that knows the typed functions of its plans. It is for
// package typed. find returns nil for types that have none.
func (c *Converter) WithFunctions(find func(source, result any) Function) *Converter {
	linked := *c
	linked.findFunction = find
	return &linked
}

// Function returns the typed function between two objects' Go types, or nil if the converter knows none.
func (c *Converter) Function(source, result any) Function {
	if c.findFunction == nil {
		return nil
	}
	return c.findFunction(source, result)
}
