package cloud_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/examples/provider/cloud"
)

func attributes(t *testing.T, text string) cloud.Attributes {
	t.Helper()
	var parsed cloud.Attributes
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestUpdate(t *testing.T) {
	const subnets = "subnets: [{cidr_block: a, description: first}, {cidr_block: b}]"
	cases := map[string]struct {
		typ                  cloud.Type
		given, changes, want string
		refused              string
	}{
		"what is left out stays": {
			typ: cloud.Instance, given: "zone: a, disk: {type: ssd, size_gb: 1}", changes: "disk: {size_gb: 2}",
			want: "zone: a, disk: {type: ssd, size_gb: 2}",
		},
		"an immutable value may be repeated": {typ: cloud.Instance, given: "zone: a", changes: "zone: a", want: "zone: a"},
		"false is a value":                   {typ: cloud.Network, given: "dns_support: true", changes: "dns_support: false", want: "dns_support: false"},
		"list elements merge by index": {
			typ: cloud.Network, given: subnets, changes: "subnets: [{}, {description: second}]",
			want: "subnets: [{cidr_block: a, description: first}, {cidr_block: b, description: second}]",
		},
		"an immutable value":     {typ: cloud.Instance, given: "zone: a", changes: "zone: b, instance_class: large", refused: "zone"},
		"one that was never set": {typ: cloud.Instance, changes: "zone: b", refused: "zone"},
		"one in a block":         {typ: cloud.Instance, given: "disk: {type: ssd}", changes: "disk: {type: hdd}", refused: "disk.type"},
		"one in a map":           {typ: cloud.Instance, given: "placement: {rack: a}", changes: "placement: {row: b}", refused: "placement"},
		"one in a list":          {typ: cloud.Network, given: subnets, changes: "subnets: [{}, {cidr_block: c}]", refused: "subnets.cidr_block"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var testCloud cloud.Cloud
			key := cloud.Key{Type: c.typ, Name: "x"}
			if err := testCloud.Create(key, attributes(t, c.given)); err != nil {
				t.Fatal(err)
			}
			err := testCloud.Update(key, attributes(t, c.changes))
			want := attributes(t, c.want)
			if c.refused != "" {
				want = attributes(t, c.given)
				if !errors.Is(err, cloud.ErrImmutable) || !strings.HasSuffix(err.Error(), ": "+c.refused) {
					t.Errorf("got %v, want a refusal of %s", err, c.refused)
				}
			} else if err != nil {
				t.Error(err)
			}
			want["id"] = key.ID()
			if region, ok := want["region"].(string); ok {
				want["id"] = "/regions/" + region + key.ID()
			}
			got, _ := testCloud.Get(key)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestOnlySuccessfulRequestsCount(t *testing.T) {
	var testCloud cloud.Cloud
	key := cloud.Key{Type: cloud.Network, Name: "x"}
	for i, step := range []struct{ got, want error }{
		{testCloud.Update(key, nil), cloud.ErrNotFound},
		{testCloud.Create(key, nil), nil},
		{testCloud.Create(key, nil), cloud.ErrExists},
		{testCloud.Update(key, nil), nil},
		{testCloud.Delete(key), nil},
		{testCloud.Delete(key), cloud.ErrNotFound},
		{testCloud.Create(key, nil), nil},
	} {
		if !errors.Is(step.got, step.want) {
			t.Errorf("step %d: got %v, want %v", i, step.got, step.want)
		}
	}
	if got, want := testCloud.Counts(key), (cloud.Counts{Creates: 2, Updates: 1, Deletes: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
