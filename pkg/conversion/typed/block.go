package typed

import (
	"reflect"

	"github.com/convgen/convgen/internal/format/record"
)

// These functions take blocks whose fields are all pointers, lists or maps.

// emptiedList is what remains of a list of one once its values have left.
const emptiedList = "[{}]"

// OrNew returns a block of forProvider, or a new one that the move may need.
func OrNew[T any](block *T) (_ *T, isNew bool) {
	if block == nil {
		return new(T), true
	}
	return block, false
}

// Filled reports whether anything was put into a new block.
func Filled[T any](block *T) bool {
	return !reflect.ValueOf(block).Elem().IsZero()
}

// Made records that the move made a block.
func (h *Hop) Made(path string) {
	h.outgoing.Put(record.Made, path, record.True)
}

// WasMade reports whether the move made a block. Call it before the values go back.
func WasMade[T any](h *Hop, path string, block *T) bool {
	made := h.incoming.Take(record.Made, []byte(path)) != ""
	if made && IsEmpty(block) {
		h.UseEngine() // which records that the block was empty already
	}
	return made
}

// IsEmpty reports whether a block's JSON is {}. Its fields must have omitempty.
func IsEmpty[T any](block *T) bool {
	fields := reflect.ValueOf(block).Elem()
	for i := range fields.NumField() {
		field := fields.Field(i)
		isCollection := field.Kind() == reflect.Slice || field.Kind() == reflect.Map
		if !field.IsZero() && (!isCollection || field.Len() > 0) {
			return false
		}
	}
	return true
}

// Emptied records that a list of one left initProvider whole.
func (h *Hop) Emptied(path string) {
	h.outgoing.Put(record.Emptied, path, emptiedList)
}

// WasEmptied reports whether a list of one left initProvider whole.
func (h *Hop) WasEmptied(path string) bool {
	remains := h.incoming.Take(record.Emptied, []byte(path))
	if remains != "" && remains != emptiedList {
		h.UseEngine()
	}
	return remains == emptiedList
}
