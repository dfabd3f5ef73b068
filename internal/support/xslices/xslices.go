// Package xslices has what package slices lacks. No function changes its input, and an empty result is nil.
package xslices

import (
	"cmp"
	"slices"
)

// Map returns each item's result.
func Map[T, U any](items []T, result func(T) U) []U {
	mapped := slices.Grow([]U(nil), len(items))
	for _, item := range items {
		mapped = append(mapped, result(item))
	}
	return mapped
}

// FlatMap joins each item's results.
func FlatMap[T, U any](items []T, results func(T) []U) []U {
	return slices.Concat(Map(items, results)...)
}

// Filter returns the items that match.
func Filter[T any](items []T, matches func(T) bool) (kept []T) {
	for _, item := range items {
		if matches(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Find returns the first item that matches, or the zero value.
func Find[T any](items []T, matches func(T) bool) (found T) {
	if at := slices.IndexFunc(items, matches); at >= 0 {
		return items[at]
	}
	return found
}

// GroupBy files the items under their keys, in order.
func GroupBy[T any, K comparable](items []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range items {
		k := key(item)
		groups[k] = append(groups[k], item)
	}
	return groups
}

// Unique returns each item once, in order.
func Unique[T comparable](items []T) []T {
	seen := make(map[T]int, len(items))
	return Filter(items, func(item T) bool {
		seen[item]++
		return seen[item] == 1
	})
}

// Sorted returns the items in order.
func Sorted[T cmp.Ordered](items []T) []T {
	sorted := append([]T(nil), items...)
	slices.Sort(sorted)
	return sorted
}

// SortedSet returns each item once, sorted.
func SortedSet[T cmp.Ordered](items []T) []T { return slices.Compact(Sorted(items)) }
