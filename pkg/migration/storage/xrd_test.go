package storage

import (
	"errors"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic/fake"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/testkit"
)

func TestAClaimGetsTheRulesOfTheClustersXRD(t *testing.T) {
	path, xrd := testkit.Path("testdata", "xrd", "xrds", "databases.yaml"), &object{}
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, path)), xrd))
	xrd.SetAnnotations(map[string]string{config.StampKey: `{"kinds":[{"kind":"XDatabase.platform.example.org",` +
		`"from":"v1","to":"v2","rules":[{"move":{"from":"spec.size","to":"spec.storage.gb"}}]}]}`})
	derived, err := crd.Load(path)
	testkit.Must(t, err)
	client := fake.NewSimpleDynamicClient(runtime.NewScheme(), xrd)
	selectClaim := func(strategy apiextensionsv1.ConversionStrategyType) *kind {
		claim, err := derived[0].Decode()
		testkit.Must(t, err)
		claim.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: strategy}
		kinds, err := (&cluster{objects: client, definitions: []*definition{claim}}).selectKinds(t.Context())
		testkit.Must(t, err)
		return kinds[0]
	}
	testkit.Contains(t, selectClaim(apiextensionsv1.WebhookConverter).planned.Rules,
		`"Database.platform.example.org"`, "spec.storage.gb")

	client.PrependReactor("get", "*", func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, errors.New("forbidden")
	})
	if selectClaim(apiextensionsv1.WebhookConverter).rulesUnknown == nil {
		t.Error("an XRD that cannot be read goes unreported")
	}
	if found := selectClaim(apiextensionsv1.NoneConverter).rulesUnknown; found != nil {
		t.Errorf("a kind without a webhook needs its XRD: %v", found)
	}
}
