package openstack

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/examples/internal/checkout"
	"github.com/convgen/convgen/internal/testkit"
)

// terraformUpdate stands for a later release of the Terraform provider.
const terraformUpdate = `provider := openstack.Provider()
	network := provider.ResourcesMap["openstack_networking_network_v2"].Schema
	subnet := provider.ResourcesMap["openstack_networking_subnet_v2"].Schema
	subnet["comment"] = &schema.Schema{Type: schema.TypeString, Optional: true}
	network["mtu"].ForceNew = true
	subnet["cidr"].ForceNew = false
	return provider`

const releasing = "docs/releasing.md"

var lockFlags = []string{"--lock", "config/convgen.lock", "--immutable", "config/immutable.yaml"}

// TestLaterReleases follows a copy of the example through its bump and the releases after it.
func TestLaterReleases(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the whole pipeline six times")
	}
	p := project{checkout.Copy(t, "openstack")}
	for _, release := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"the bump, as the guide has it", p.followGuide},
		{"Terraform changes and the new version is stored", p.updateTerraformAndStore},
		{"a second bump", p.bumpAgain},
		{"the first version is removed, and the third is stored", p.removeFirstVersion},
		{"a version is removed from a folder that stays", p.removeSecondVersionOfNetwork},
	} {
		if !t.Run(release.name, release.run) {
			return
		}
	}
}

func (p project) updateTerraformAndStore(t *testing.T) {
	base, types := p.release(t), p.types(t)
	p.Replace(t, "config/terraform.go", "return openstack.Provider()", terraformUpdate)
	p.wantDeprecated(t, network, "")
	p.convgen(t, "bump", "--phase", "stored")
	output := p.Regenerate(t)

	testkit.Contains(t, output, "candidate for the next bump: NetworkV2.networking.openstack.convgen.dev v1beta2: mtu\n")
	if strings.Contains(testkit.Read(t, p.Dir, "config/immutable.yaml"), "cidr") {
		t.Error("cidr still counts as immutable")
	}
	p.wantVersions(t, network, "v1beta1 v1beta2(stored)")
	p.wantDeprecated(t, network, oldVersion)
	p.wantInitProvider(t, network, newVersion, map[string]bool{"mtu": true})
	p.wantInitProvider(t, subnet, newVersion, map[string]bool{"comment": true, "cidr": false})
	for file, text := range p.types(t) {
		if !strings.HasSuffix(file, "v1beta2/zz_subnetv2_types.go") && text != types[file] {
			t.Errorf("%s changed:\n%s", file, cmp.Diff(types[file], text))
		}
	}
	p.convgen(t, "diff", "--base", base)
	p.build(t)
}

func (p project) bumpAgain(t *testing.T) {
	base := p.release(t)
	testkit.Contains(t, p.convgen(t, "bump", lockFlags...), "NetworkV2.networking.openstack.convgen.dev v1beta2 to v1beta3: mtu\n", "2 kinds")
	if output := p.Regenerate(t); strings.Contains(output, "candidate") {
		t.Errorf("a candidate is left:\n%s", output)
	}
	p.wantVersions(t, network, "v1beta1 v1beta2(stored) v1beta3")
	p.wantVersions(t, subnet, "v1beta1 v1beta2(stored)")
	p.wantDeprecated(t, network, oldVersion)
	p.wantInitProvider(t, network, newVersion, map[string]bool{"mtu": true, "region": false})
	p.wantInitProvider(t, network, "v1beta3", map[string]bool{"mtu": false, "region": false, "name": true})
	p.convgen(t, "diff", "--base", base)
	p.build(t)
	testkit.MustGo(t, p.Dir, "test", "-vet=off", "./internal/conversions")
}

func (p project) removeFirstVersion(t *testing.T) {
	apis := filepath.Join(p.Dir, "apis")
	files := testkit.Snapshot(t, apis)
	p.RemoveVersions(t, oldVersion)
	output, err := testkit.Go(p.Dir, append([]string{"tool", "convgen", "prune"}, lockFlags...)...)
	if err == nil {
		t.Error("prune accepts the loss of a version that the lock still serves")
	}
	testkit.Contains(t, output, "NetworkV2.networking.openstack.convgen.dev v1beta1 is gone", "generate.go")
	for name, text := range files {
		testkit.Write(t, apis, name, text)
	}

	p.convgen(t, "bump", "--phase", "removed")
	p.convgen(t, "bump", "--phase", "stored")
	p.Regenerate(t)
	p.wantVersions(t, network, "v1beta2 v1beta3(stored)")
	p.wantDeprecated(t, network, newVersion)
	p.wantDeprecated(t, subnet, "")
	p.wantVersions(t, subnet, "v1beta2(stored)")
	p.wantInitProvider(t, subnet, newVersion, map[string]bool{"name": true, "region": false})
	p.build(t)
}

func (p project) removeSecondVersionOfNetwork(t *testing.T) {
	output, err := testkit.Go(p.Dir, "tool", "convgen", "bump", "--phase", "removed")
	if err == nil {
		t.Fatal("bump removes a version that the example's tests use")
	}
	testkit.Contains(t, output, "v1beta2.NetworkV2 goes")
	for _, use := range regexp.MustCompile(`(?m)^(\w+_test\.go):\d+: `).FindAllStringSubmatch(output, -1) {
		testkit.Must(t, os.RemoveAll(filepath.Join(p.Dir, use[1])))
	}

	p.convgen(t, "bump", "--phase", "removed")
	p.Regenerate(t)
	p.wantVersions(t, network, "v1beta3(stored)")
	p.wantVersions(t, subnet, "v1beta2(stored)")
	p.build(t)
}
