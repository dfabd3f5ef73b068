package terraform

import (
	"context"
	"os"
	"testing"

	"github.com/crossplane/upjet/v2/pkg/config"
	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/convgen/convgen/internal/crossplane/tfplugin"
	"github.com/convgen/convgen/internal/testkit"
)

const crashingResource = "cloud_compute_crasher"

// TestMain is the binary of [sdkProvider] when it is started as a plugin.
func TestMain(m *testing.M) {
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" {
		m.Run()
		return
	}
	served := sdkProvider()
	crashing := sdkProvider().ResourcesMap[serverResource]
	crashing.CustomizeDiff = func(_ context.Context, d *sdk.ResourceDiff, client any) error {
		if d.HasChange("zone_id") {
			return client.(error)
		}
		return nil
	}
	served.ResourcesMap[crashingResource] = crashing
	panic(tf5server.Serve("example.org/test/cloud", served.GRPCProvider))
}

func nameBinary(t *testing.T) {
	t.Helper()
	self, err := os.Executable()
	testkit.Must(t, err)
	t.Setenv(tfplugin.Variable, self)
}

func TestTheBinaryAgreesWithTheLinkedProvider(t *testing.T) {
	nameBinary(t)
	scopes := []*config.Provider{
		upjetConfig(t, sdkBlock), upjetConfig(t, sdkBlock, config.WithRootGroup("cloud.m.upbound.io")),
	}
	scopes[1].Resources[serverResource].ExternalName = config.IdentifierFromProvider
	linked, err := Read(t.Context(), Provider{SDK: sdkProvider()}, scopes...)
	testkit.Must(t, err)
	asked, err := Find(t.Context(), scopes...)
	testkit.Must(t, err)
	wantFields(t, map[string][]string{serverKind: asked.Immutable[serverKind]}, sdkLeaves...)
	if diff := cmp.Diff(linked, asked); diff != "" {
		t.Error(diff)
	}
}

func TestACrashLeavesItsFieldConditionalAndSaysSo(t *testing.T) {
	nameBinary(t)
	scope := upjetConfig(t, sdkBlock)
	scope.Resources[serverResource].Name = crashingResource
	asked, err := Find(t.Context(), scope)
	testkit.Must(t, err)
	wantFields(t, asked.Immutable, sdkLeaves[:len(sdkLeaves)-1]...)
	wantFields(t, asked.Conditional, "bootDisk.#", "zoneId")
	testkit.Contains(t, asked.Undetermined[serverKind], "its provider's binary cannot tell for zone_id: it crashes")
}

func TestAMissingBinaryIsAnError(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := Find(t.Context(), upjetConfig(t, sdkBlock))
	if err == nil {
		t.Fatal("got no error")
	}
	testkit.Contains(t, err.Error(), serverResource+" runs Terraform's CLI", tfplugin.Variable)
}
