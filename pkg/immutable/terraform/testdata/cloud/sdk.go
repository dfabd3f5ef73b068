// Package cloud is a Terraform provider's code, for tests that read it. Every function
// that would need a cloud panics.
package cloud

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
)

const sizeKey = "size"

var sharedKeys = []string{"tier", "of_another_resource"}

// Composed names its functions in its literal.
func Composed() *schema.Resource {
	return &schema.Resource{
		ReadContext: readComposed,
		CustomizeDiff: customdiff.All(
			customdiff.ForceNewIfChange(sizeKey, func(_ context.Context, old, next, _ any) bool {
				return next.(string) < old.(string)
			}),
			customdiff.If(always, forceAll("tier", "rule")),
			Validates,
		),
	}
}

// Wrapped has another CustomizeDiff than its literal says.
func Wrapped(more schema.CustomizeDiffFunc) *schema.Resource {
	inner := Composed()
	return &schema.Resource{ReadContext: inner.ReadContext, CustomizeDiff: both(inner.CustomizeDiff, more)}
}

func both(first, second schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		if err := first(ctx, d, meta); err != nil {
			return err
		}
		return second(ctx, d, meta)
	}
}

func readComposed(context.Context, *schema.ResourceData, any) diag.Diagnostics { panic("no cloud") }

func always(context.Context, *schema.ResourceDiff, any) bool { panic("no cloud") }

func forceAll(keys ...string) schema.CustomizeDiffFunc {
	return func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		for _, key := range keys {
			force(d, key)
		}
		return nil
	}
}

type forcer interface{ ForceNew(string) error }

func force(d forcer, key string) { _ = d.ForceNew(key) }

// Validates forces nothing.
func Validates(_ context.Context, d *schema.ResourceDiff, _ any) error {
	if d.HasChange("tier") {
		return fmt.Errorf("the tier %v is sold out", d.Get("tier"))
	}
	return d.SetNewComputed("arn")
}

// Nothing needs no stack.
func Nothing(context.Context, *schema.ResourceDiff, any) error {
	return nil
}

// Shared has keys from outside itself.
func Shared(_ context.Context, d *schema.ResourceDiff, _ any) error {
	for _, key := range sharedKeys {
		force(d, key)
	}
	return d.ForceNew("labels.team")
}

// Indexed formats a key.
func Indexed(_ context.Context, d *schema.ResourceDiff, _ any) error {
	key := fmt.Sprintf("rule.%d.port", d.Get("rule.#").(int)-1)
	return d.ForceNew(key)
}

// Partial tells only the start of a key.
func Partial(_ context.Context, d *schema.ResourceDiff, meta any) error {
	return d.ForceNew("rule." + strconv.Itoa(meta.(int)) + ".port")
}

type holder struct{ diff *schema.ResourceDiff }

func (h holder) forceTier() error { return h.diff.ForceNew("tier") }

// Held keeps the diff in a struct.
func Held(_ context.Context, d *schema.ResourceDiff, _ any) error { return holder{d}.forceTier() }

type outer struct{ holder holder }

func (o outer) force() error { return o.holder.forceTier() }

// HeldDeeper keeps that struct in another.
func HeldDeeper(_ context.Context, d *schema.ResourceDiff, _ any) error {
	return outer{holder{d}}.force()
}

var (
	laterKeys  = []string{}
	laterHooks = map[string]schema.CustomizeDiffFunc{}
)

func init() {
	laterKeys = append(laterKeys, "tier")
	laterHooks["tier"] = Held
}

// LaterKeys has keys that their variable does not start with.
func LaterKeys(_ context.Context, d *schema.ResourceDiff, _ any) error {
	for _, key := range laterKeys {
		force(d, key)
	}
	return nil
}

// LaterHooks has such functions.
func LaterHooks(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	return laterHooks["tier"](ctx, d, meta)
}

type (
	hook    = schema.CustomizeDiffFunc
	diffing = *schema.ResourceDiff
	ctxt    = context.Context
)

// OneLine starts on the same line as its result.
//
//go:noinline
func OneLine(f hook) hook { return func(c ctxt, d diffing, m any) error { return f(c, d, m) } }

// Computes a key.
func Computes(_ context.Context, d *schema.ResourceDiff, _ any) error {
	key := "size"
	if d.HasChange("tier") {
		key = strings.ToLower(d.Get("tier").(string))
	}
	return d.ForceNew(key)
}

// Delegates to the client.
func Delegates(_ context.Context, d *schema.ResourceDiff, meta any) error {
	return meta.(interface {
		Customize(*schema.ResourceDiff) error
	}).Customize(d)
}

// Derives a replacement from a computed field.
func Derives(_ context.Context, d *schema.ResourceDiff, _ any) error { return d.ForceNew("arn") }

// Clears an immutable field's change.
func Clears(_ context.Context, d *schema.ResourceDiff, _ any) error { return d.Clear("zone") }

// Sets an immutable field.
func Sets(_ context.Context, d *schema.ResourceDiff, _ any) error { return d.SetNewComputed("zone") }

// Requires is a TerraformCustomDiff.
func Requires(
	diff *terraform.InstanceDiff, _ *terraform.InstanceState, _ *terraform.ResourceConfig,
) (*terraform.InstanceDiff, error) {
	for _, change := range diff.Attributes {
		change.RequiresNew = true
	}
	return diff, nil
}

// Trims is a TerraformCustomDiff.
func Trims(
	diff *terraform.InstanceDiff, _ *terraform.InstanceState, _ *terraform.ResourceConfig,
) (*terraform.InstanceDiff, error) {
	delete(diff.Attributes, "labels.%")
	return diff, nil
}
