package storage

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func instances() target {
	d := &definition{}
	d.Spec.Group, d.Spec.Names.Kind = "rds.aws.upbound.io", "Instance"
	return target{kind: &kind{installed: d}, version: "v1beta1"}
}

func TestTextThatNamesAVersion(t *testing.T) {
	const old, next = "rds.aws.upbound.io/v1beta1", "rds.aws.upbound.io/v1beta2"
	for want, texts := range map[string][]string{
		"names": {
			"apiVersion: " + old + "\nkind: Instance\n",
			"kind: 'Instance'\r\napiVersion: '" + old + "'\r\n",
			`{"apiVersion":"` + old + `","kind":"Instance"}`,
			"db = {\n  apiVersion = \"" + old + "\"\n  kind = \"Instance\"\n}",
		},
		"may": {
			"kind = \"Instance\"\nspec.providerConfigRef.kind = \"ProviderConfig\"\napiVersion = \"" + old + "\"",
			"ref = {kind = \"ProviderConfig\"}\napiVersion = \"" + old + "\"\nname = a\nkind = \"Instance\"",
			"kind: Instance\nref:\n  kind: ProviderConfig\napiVersion: " + old,
			"apiVersion = \"" + old + "\"\nkind = \"Cluster\" if large else \"Instance\"",
			"apiVersion = \"" + old + "\"\nkind = \"Cluster\"\nif small:\n  kind = \"Instance\"",
			`r = {"apiVersion": "` + old + `", "kind": "Cluster" if large else "Instance"}`,
			old,
			"apiVersion: " + old + "\nkind: {{ .kind }}",
			"apiVersion: " + old + "\nkind: Cluster{{ .suffix }}",
			"apiVersion: " + old + "\nmetadata: {}\nkind: Instance",
			"{{ $v := \"v1beta1\" }}\napiVersion: rds.aws.upbound.io/{{ $v }}\nkind: Instance",
			"import models.io.upbound.aws.rds.v1beta1 as rds\ndb = rds.Instance {}",
			"from .model.io.upbound.aws.rds.instance import v1beta1\ndb = v1beta1.Instance()",
		},
		"": {
			`[{"apiVersion":"` + next + `","kind":"Instance"},{"apiVersion":"` + old + `","kind":"Cluster"}]`,
			"- kind: Instance\n  apiVersion: " + next + "\n- kind: Cluster\n  apiVersion: " + old,
			"apiVersion: " + old + "\nkind: SubnetGroup\n---\napiVersion: " + next + "\nkind: Instance",
			"apiVersion: " + old + "\nmetadata: {}\nkind: ClusterInstance",
			"# was " + old + "\napiVersion: " + next + "\nkind: Instance",
			"apiVersion: doc" + old + "\nkind: Instance",
			"apiVersion: " + old + "0\nkind: Instance",
		},
	} {
		for _, text := range texts {
			if got, _, _ := strings.Cut(instances().namedIn(text), " "); got != want {
				t.Errorf("got %q, want %q for\n%s", got, want, text)
			}
		}
	}
}

func TestConditionsOnAnotherGroup(t *testing.T) {
	const group, version = "request.kind.group", "request.kind.version"
	for expression, concerns := range map[string]bool{
		"!(" + group + " == 'other.io' && " + version + " == 'v1beta1')":   false,
		version + " != 'v1beta1' || " + group + " != 'other.io'":           false,
		group + " == 'other.io' || " + version + " == 'v1beta1'":           true,
		group + " != 'other.io' && " + version + " == 'v1beta1'":           true,
		group + " == 'rds.aws.upbound.io' && " + version + " == 'v1beta1'": true,
		"a && " + group + " != 'other.io' || " + version + " != 'v1beta1'": true,
	} {
		if rest := instances().withoutOtherGroups(expression); strings.Contains(rest, "v1beta1") != concerns {
			t.Errorf("%s leaves %q", expression, rest)
		}
	}
}

func storedRelease(t *testing.T, content []byte) *object {
	t.Helper()
	var zipped bytes.Buffer
	writer, err := gzip.NewWriterLevel(&zipped, gzip.BestSpeed)
	testkit.Must(t, err)
	_, err = writer.Write(content)
	testkit.Must(t, err)
	testkit.Must(t, writer.Close())
	return &object{Object: map[string]any{"data": map[string]any{"release": base64.StdEncoding.EncodeToString(zipped.Bytes())}}}
}

func TestWhatAHelmReleaseNames(t *testing.T) {
	const instance = `apiVersion: rds.aws.upbound.io/v1beta1\nkind: Instance\n`
	hook := `{"hooks": [{"events": [%q], "manifest": "` + instance + `"}]}`
	for name, c := range map[string]struct{ release, want string }{
		"a delete hook":       {fmt.Sprintf(hook, "pre-delete"), "names Instance"},
		"an install hook":     {fmt.Sprintf(hook, "pre-install"), ""},
		"YAML with a mistake": {`{"manifest": "` + instance + `a: [hunter2"}`, "names Instance"},
		"a ConfigMap's text":  {`{"manifest": "kind: ConfigMap\ndata: {a: '` + instance + `'}"}`, ""},
		"no JSON":             {"hunter2", "not in Helm's format"},
		"too much":            {strings.Repeat(" ", largestRelease) + "{}", "more than 64 MiB"},
	} {
		s := &search{cluster: &cluster{}, targets: []target{instances()}, needed: map[*kind]bool{}}
		s.checkRevision(configMaps, storedRelease(t, []byte(c.release)))
		got := fmt.Sprint(s.errors)
		if (len(s.errors) == 0) != (c.want == "") || !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %s, want %q", name, got, c.want)
		}
	}
}
