// Package spoke is what upjet's generated ConvertTo and ConvertFrom call, once
// convgen generate has changed their import. It imports nothing else of convgen's.
package spoke

import (
	ujconfig "github.com/crossplane/upjet/v2/pkg/config/conversion"
	ujconversion "github.com/crossplane/upjet/v2/pkg/controller/conversion"
	"github.com/crossplane/upjet/v2/pkg/resource"
)

// adapter is package upjet's, which is the first conversion of each resource that it serves.
type adapter interface {
	ConvertAlone(src, dst resource.Terraformed, others []ujconfig.Conversion) (bool, error)
}

// RoundTrip does what upjet's does. That one copies both objects to maps and the result back, even
// if no conversion reads them, so it is left out where convgen's adapter does the whole job.
func RoundTrip(dst, src resource.Terraformed) error {
	if conversions := ujconversion.GetConversions(src); len(conversions) > 0 {
		if first, ok := conversions[0].(adapter); ok {
			if done, err := first.ConvertAlone(src, dst, conversions[1:]); done {
				return err
			}
		}
	}
	return ujconversion.RoundTrip(dst, src)
}
