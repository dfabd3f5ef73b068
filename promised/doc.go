// Package promised has no code. Its files record what every later release must
// keep, and its tests compare them with the tree.
package promised
