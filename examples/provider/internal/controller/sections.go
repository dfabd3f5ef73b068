package controller

import (
	"fmt"
	"maps"
	"reflect"

	"dario.cat/mergo"
	upjetresource "github.com/crossplane/upjet/v2/pkg/resource"
	upjetjson "github.com/crossplane/upjet/v2/pkg/resource/json"

	"github.com/convgen/convgen/examples/provider/cloud"
)

// sections points at the three structs with tf tags that every kind has.
type sections struct {
	forProvider, initProvider, atProvider any
}

// enforced returns the attributes that the resource must keep having.
func (s sections) enforced() (cloud.Attributes, error) {
	var attributes cloud.Attributes
	err := copyByTags(s.forProvider, &attributes)
	return attributes, err
}

// initial returns the attributes to create the resource with: forProvider, with its gaps
// filled from initProvider by the same merge that upjet uses.
func (s sections) initial() (cloud.Attributes, error) {
	attributes, err := s.enforced()
	if err != nil {
		return nil, err
	}
	var gaps cloud.Attributes
	if err := copyByTags(s.initProvider, &gaps); err != nil {
		return nil, err
	}
	keepForProvider := func(c *mergo.Config) { c.Overwrite = false }
	if err := mergo.Merge(&attributes, gaps, mergo.WithSliceDeepCopy, keepForProvider); err != nil {
		return nil, fmt.Errorf("merge initProvider into forProvider: %w", err)
	}
	return attributes, nil
}

// lateInitialize fills forProvider's gaps with upjet's code. It skips what
// initProvider has, which is meant not to be enforced.
func (s sections) lateInitialize(observed cloud.Attributes) (changed bool, err error) {
	var initial cloud.Attributes
	if err := copyByTags(s.initProvider, &initial); err != nil {
		return false, err
	}
	observed = maps.Clone(observed)
	for name := range initial {
		delete(observed, name)
	}
	parameters := reflect.New(reflect.TypeOf(s.forProvider).Elem()).Interface()
	if err := copyByTags(observed, parameters); err != nil {
		return false, err
	}
	skipZeros := upjetresource.WithZeroValueJSONOmitEmptyFilter(upjetresource.CNameWildcard)
	return upjetresource.NewGenericLateInitializer(skipZeros).LateInitialize(s.forProvider, parameters)
}

// report replaces status.atProvider.
func (s sections) report(observed cloud.Attributes) error {
	reflect.ValueOf(s.atProvider).Elem().SetZero()
	return copyByTags(observed, s.atProvider)
}

// copyByTags copies between a struct and attributes. References are tagged "-" and stay behind.
func copyByTags(from, to any) error {
	encoded, err := upjetjson.TFParser.Marshal(from)
	if err != nil {
		return err
	}
	return upjetjson.TFParser.Unmarshal(encoded, to)
}
