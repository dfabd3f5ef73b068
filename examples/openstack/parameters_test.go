package openstack

import (
	"context"
	"errors"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/crossplane/upjet/v2/pkg/resource"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/internal/testkit"
)

const (
	network  = "NetworkV2.networking"
	subnet   = "SubnetV2.networking"
	instance = "InstanceV1.db"
	user     = "UserV1.db"
)

// In order: the later objects refer to the earlier ones.
var madeInTheOldVersion = []struct{ kind, name, spec, parameters string }{
	{
		network, "lan",
		`{forProvider: {name: lan, valueSpecs: {a: kept}},
		  initProvider: {region: eu, mtu: 1400, availabilityZoneHints: [eu-a], valueSpecs: {a: lost, b: added}, segments: [{networkType: vxlan}]}}`,
		`{name: lan, region: eu, mtu: 1400, availability_zone_hints: [eu-a], value_specs: {a: kept, b: added}, segments: [{network_type: vxlan}]}`,
	},
	{
		subnet, "by-reference",
		`{forProvider: {region: eu}, initProvider: {region: us, cidr: 10.0.0.0/24, ipVersion: 4, networkIdRef: {name: lan}}}`,
		`{region: eu, cidr: 10.0.0.0/24, ip_version: 4, network_id: id-of-lan}`,
	},
	{
		subnet, "by-selector",
		`{forProvider: {}, initProvider: {networkIdSelector: {matchLabels: {name: lan}}}}`,
		`{network_id: id-of-lan}`,
	},
	{
		instance, "only-init",
		`{forProvider: {}, initProvider: {name: db, size: 8, datastore: {type: mysql, version: "8"}, database: [{name: shop}],
		  network: [{uuidRef: {name: lan}, port: p1}, {uuid: other}], user: [{name: app, databases: [shop], passwordSecretRef: SECRET(app)}]}}`,
		`{name: db, size: 8, datastore: {type: mysql, version: "8"}, database: [{name: shop}],
		  network: [{uuid: id-of-lan, port: p1}, {uuid: other}], user: [{name: app, databases: [shop], password: password-in-team/app}]}`,
	},
	{
		instance, "mixed",
		`{forProvider: {name: db, datastore: {version: "8"}, user: [{name: app}, {name: backup, passwordSecretRef: SECRET(backup)}]},
		  initProvider: {size: 8, datastore: {type: mysql}, user: [{passwordSecretRef: SECRET(app)}, {passwordSecretRef: SECRET(loser)}]}}`,
		`{name: db, size: 8, datastore: {type: mysql, version: "8"},
		  user: [{name: app, password: password-in-team/app}, {name: backup, password: password-in-team/backup}]}`,
	},
	{
		user, "admin",
		`{forProvider: {passwordSecretRef: SECRET(admin)}, initProvider: {name: admin, instanceIdRef: {name: mixed}, passwordSecretRef: SECRET(loser)}}`,
		`{name: admin, instance_id: id-of-mixed, password: password-in-team/admin}`,
	},
}

func TestBothVersionsGiveTerraformTheSameParameters(t *testing.T) {
	forEachSetup(t, func(t *testing.T, s scope) {
		for _, test := range madeInTheOldVersion {
			object := s.manifest(t, test.kind, oldVersion, test.name, test.spec)
			object.SetLabels(map[string]string{"name": test.name})
			meta.SetExternalName(object, "id-of-"+test.name)
			testkit.Must(t, s.client.Create(t.Context(), object))
			s.wantParameters(t, test.kind, test.name, test.parameters)

			// The provider writes through the new version.
			testkit.Must(t, s.client.Update(t.Context(), s.get(t, test.kind, newVersion, test.name)))
			s.wantParameters(t, test.kind, test.name, test.parameters)
		}
	})
}

var appliedInBothVersions = []struct{ kind, oldSpec, newSpec, parameters string }{
	{
		network,
		`{forProvider: {name: lan}, initProvider: {region: eu, mtu: 1400, valueSpecs: {a: b}}}`,
		`{forProvider: {name: lan, region: eu, valueSpecs: {a: b}}, initProvider: {mtu: 1400}}`,
		`{name: lan, region: eu, mtu: 1400, value_specs: {a: b}}`,
	},
	{
		instance,
		`{forProvider: {region: eu},
		  initProvider: {name: db, size: 8, datastore: {type: mysql, version: "8"}, user: [{name: app, passwordSecretRef: SECRET(app)}]}}`,
		`{forProvider: {region: eu, name: db, size: 8, datastore: {type: mysql}, user: [{passwordSecretRef: SECRET(app)}]},
		  initProvider: {datastore: {version: "8"}, user: [{name: app}]}}`,
		`{region: eu, name: db, size: 8, datastore: {type: mysql, version: "8"}, user: [{name: app, password: password-in-team/app}]}`,
	},
	{
		user,
		`{forProvider: {passwordSecretRef: SECRET(admin)}, initProvider: {passwordSecretRef: SECRET(admin), name: admin, instanceIdRef: {name: reconciled}}}`,
		`{forProvider: {passwordSecretRef: SECRET(admin), name: admin, instanceIdRef: {name: reconciled}}}`,
		`{name: admin, instance_id: id, password: password-in-team/admin}`,
	},
}

func TestApplySwitchesVersionsWithoutLoss(t *testing.T) {
	forEachSetup(t, func(t *testing.T, s scope) {
		for _, test := range appliedInBothVersions {
			for _, name := range []string{"untouched", "reconciled"} {
				for _, step := range []struct{ version, spec string }{{oldVersion, test.oldSpec}, {newVersion, test.newSpec}, {newVersion, test.newSpec}} {
					s.apply(t, s.manifest(t, test.kind, step.version, name, step.spec))
					s.wantParameters(t, test.kind, name, test.parameters)
					if name == "reconciled" {
						object := s.get(t, test.kind, newVersion, name)
						meta.SetExternalName(object, "id")
						testkit.Must(t, s.client.Update(t.Context(), object, client.FieldOwner("provider")))
					}
				}
			}
		}
	})
}

func (s scope) apply(t *testing.T, object *unstructured.Unstructured) {
	t.Helper()
	testkit.Must(t, s.client.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("gitops"), client.ForceOwnership))
}

func (s scope) get(t *testing.T, kind, version, name string) resource.Terraformed {
	t.Helper()
	empty, err := s.client.Scheme().New(s.kind(kind, version))
	testkit.Must(t, err)
	object := empty.(resource.Terraformed)
	testkit.Must(t, s.client.Get(t.Context(), s.key(name), object))
	return object
}

type referrer interface {
	ResolveReferences(context.Context, client.Reader) error
}

// wantParameters takes both versions through the steps by which a controller makes Terraform's input.
func (s scope) wantParameters(t *testing.T, kind, name, want string) {
	t.Helper()
	for _, version := range []string{oldVersion, newVersion} {
		object := s.get(t, kind, version, name)
		if resolver, ok := object.(referrer); ok {
			testkit.Must(t, resolver.ResolveReferences(t.Context(), s.client))
		}
		parameters, err := object.GetMergedParameters(true)
		testkit.Must(t, err)
		testkit.Must(t, resource.GetSensitiveParameters(t.Context(), fakeSecrets{}, object, parameters, object.GetConnectionDetailsMapping()))
		if diff := cmp.Diff(testkit.Decode(t, want), testkit.Decode(t, testkit.JSON(t, parameters))); diff != "" {
			t.Errorf("%s %s through %s (-want +got):\n%s", kind, name, version, diff)
		}
	}
}

// fakeSecrets answers with the place that it was asked for.
type fakeSecrets struct{}

func (fakeSecrets) GetSecretValue(_ context.Context, selector xpv2.SecretKeySelector) ([]byte, error) {
	return []byte(selector.Key + "-in-" + selector.Namespace + "/" + selector.Name), nil
}

func (fakeSecrets) GetSecretData(context.Context, *xpv2.SecretReference) (map[string][]byte, error) {
	return nil, errors.New("no field refers to a whole secret")
}
