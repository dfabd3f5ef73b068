package upjet

import (
	"fmt"
	"reflect"
	"slices"

	xpresource "github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	ujconfig "github.com/crossplane/upjet/v2/pkg/config/conversion"
	"github.com/crossplane/upjet/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	kjson "sigs.k8s.io/json"

	"github.com/convgen/convgen/internal/tree/gojson"
	"github.com/convgen/convgen/pkg/upjet/spoke"
)

// ConvertAlone is for package spoke. It converts, and reports true, if upjet's RoundTrip would run nothing else.
func (a *adapter) ConvertAlone(src, dst resource.Terraformed, others []ujconfig.Conversion) (bool, error) {
	if slices.ContainsFunc(others, isUngated) || !a.setKind(src) || !a.setKind(dst) {
		return false, nil
	}
	return a.ConvertManaged(src, dst)
}

// setKind names an object's kind as upjet's RoundTrip does, and reports whether it has one.
func (a *adapter) setKind(object runtime.Object) bool {
	if object.GetObjectKind().GroupVersionKind().Version != "" {
		return true
	}
	if a.scheme == nil {
		return false
	}
	kind, err := apiutil.GVKForObject(object, a.scheme)
	if err == nil {
		object.GetObjectKind().SetGroupVersionKind(kind)
	}
	return err == nil
}

// ConvertManaged does the whole conversion.
func (a *adapter) ConvertManaged(src, dst xpresource.Managed) (bool, error) {
	if !a.Applicable(src, dst) {
		return false, nil
	}
	from, to := src.GetObjectKind().GroupVersionKind(), dst.GetObjectKind().GroupVersionKind()
	r := a.routes[from.GroupKind()]
	switch {
	case r.ownUpTo == "" || !r.isOlder(from.Version, r.ownUpTo) && !r.isOlder(to.Version, r.ownUpTo):
		return true, a.byPlan(src, dst, to.Version)
	case r.isOlder(r.ownUpTo, from.Version) || r.isOlder(r.ownUpTo, to.Version):
		return true, a.through(r.ownUpTo, src, dst)
	}
	return true, a.through(r.ownHub, src, dst)
}

// byPlan takes the typed function if there is one, which itself knows when the engine must run.
func (a *adapter) byPlan(src, dst xpresource.Managed, version string) error {
	if convert := a.converter.Function(src, dst); convert != nil {
		return convert(src, dst, a.options...)
	}
	root, err := gojson.Encode(src)
	if err != nil {
		return err
	}
	encoded, err := a.converter.Convert(root.Append(nil), version, a.options...)
	if err != nil {
		return err
	}
	reflect.ValueOf(dst).Elem().SetZero()
	return kjson.UnmarshalCaseSensitivePreserveInts(encoded, dst)
}

// through converts by way of another version. Its use of package spoke also puts
// that into a vendor folder, before convgen generate writes the first import of it.
func (a *adapter) through(version string, src, dst xpresource.Managed) error {
	kind := src.GetObjectKind().GroupVersionKind().GroupKind().WithVersion(version)
	between, err := a.scheme.New(kind)
	if err != nil {
		return fmt.Errorf("the way leads through %s; add it to the scheme: %w", version, err)
	}
	between.GetObjectKind().SetGroupVersionKind(kind)
	var stops []resource.Terraformed
	for _, object := range []runtime.Object{src, between, dst} {
		stop, ok := object.(resource.Terraformed)
		if !ok {
			return fmt.Errorf("%T lacks upjet's methods; keep its zz_*_terraformed.go", object)
		}
		stops = append(stops, stop)
	}
	if err := spoke.RoundTrip(stops[1], stops[0]); err != nil {
		return err
	}
	return spoke.RoundTrip(stops[2], stops[1])
}
