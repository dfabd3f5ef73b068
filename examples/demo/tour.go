package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/examples/internal/sandbox"
	"github.com/convgen/convgen/examples/provider/cloud"
)

const (
	asWritten = `
forProvider: {region: eu, instanceClass: small}
initProvider: {zone: eu-a, disk: [{type: ssd, sizeGb: 20}]}`

	asConverted = `
forProvider: {region: eu, instanceClass: small, zone: eu-a, disk: {type: ssd}}
initProvider: {disk: {sizeGb: 20}}`

	edit = `{"spec":{"forProvider":{"zone":"eu-b"}}}`

	asEdited = `
forProvider: {region: eu, instanceClass: small}
initProvider: {zone: eu-b, disk: [{type: ssd, sizeGb: 20}]}`
)

type tour struct {
	box *sandbox.Sandbox
	out io.Writer
}

func (t tour) run(ctx context.Context) error {
	for _, step := range []func(context.Context) error{t.create, t.readNew, t.readOld, t.editNew, t.checkCloud} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t tour) create(ctx context.Context) error {
	t.say("1. Create an Instance as v1beta1, with its zone and disk in initProvider.")
	object, err := instanceWithSpec("v1beta1", asWritten)
	if err != nil {
		return err
	}
	if err := t.box.Client.Create(ctx, object); err != nil {
		return err
	}
	return t.show(object, asWritten)
}

func (t tour) readNew(ctx context.Context) error {
	t.say("2. Read it as v1beta2. The immutable zone and disk type are in forProvider, and disk is no longer a list.")
	if err := t.read(ctx, "v1beta2", asConverted); err != nil {
		return err
	}
	// The edit below must not overtake the creation.
	err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		return t.box.Cloud.Counts(cloudKey).Creates > 0, nil
	})
	if err != nil {
		return fmt.Errorf("wait for the provider to create the database: %w", err)
	}
	return nil
}

func (t tour) readOld(ctx context.Context) error {
	t.say("3. Read it as v1beta1, now that the provider has written through v1beta2. The spec is as it was created.")
	return t.read(ctx, "v1beta1", asWritten)
}

func (t tour) editNew(ctx context.Context) error {
	t.say("4. Set forProvider.zone to eu-b through v1beta2. In v1beta1, the edit follows the value to initProvider.")
	if err := t.box.Client.Patch(ctx, instance("v1beta2"), client.RawPatch(types.MergePatchType, []byte(edit))); err != nil {
		return err
	}
	return t.read(ctx, "v1beta1", asEdited)
}

func (t tour) checkCloud(context.Context) error {
	attributes, err := t.box.Cloud.Get(cloudKey)
	if err != nil {
		return err
	}
	if counts := t.box.Cloud.Counts(cloudKey); attributes["zone"] != "eu-a" || counts != (cloud.Counts{Creates: 1}) {
		return fmt.Errorf("want one database, created in eu-a, but the cloud has %v after %+v", attributes, counts)
	}
	t.say("The provider created the database once, in eu-a. It is still there: the cloud cannot change a zone.")
	return nil
}

func (t tour) read(ctx context.Context, version, want string) error {
	object := instance(version)
	if err := t.box.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return err
	}
	return t.show(object, want)
}

func (t tour) say(line string) {
	fmt.Fprintf(t.out, "\n# %s\n", line)
}
