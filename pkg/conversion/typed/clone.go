package typed

// Scalar is what can be copied by assignment.
type Scalar interface {
	~string | ~bool | ~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Clone copies an optional scalar.
func Clone[T Scalar](value *T) *T {
	if value == nil {
		return nil
	}
	return new(*value)
}

// CloneList copies a list of optional scalars.
func CloneList[T Scalar](list []*T) []*T {
	if list == nil {
		return nil
	}
	clones, values := make([]*T, len(list)), make([]T, len(list))
	for i, value := range list {
		if value != nil {
			values[i], clones[i] = *value, &values[i]
		}
	}
	return clones
}

// CloneMap copies a map of optional scalars.
func CloneMap[T Scalar](source map[string]*T) map[string]*T {
	if source == nil {
		return nil
	}
	clones, values := make(map[string]*T, len(source)), make([]T, 0, len(source))
	for key, value := range source {
		if value != nil {
			values = append(values, *value)
			value = &values[len(values)-1]
		}
		clones[key] = value
	}
	return clones
}
