package manifest

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

func TestAChartGetsCounterpartsOfItsCompositions(t *testing.T) {
	const composition = `{{- if .Values.enabled -}}
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: "{{ .Release.Name }}-db" # one for each release
  labels:
    {{- toYaml .Values.labels | nindent 4 }}
spec:
  pipeline:
  - step: resources
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: db
        base:
          apiVersion: demo.convgen.dev/v1beta1
          kind: DB
          spec:
            deletionPolicy: Orphan
            providerConfigRef:
              name: {{ .Values.account }}
            forProvider:
              disk:
              - size: {{ .Values.size }}
{{- end -}}`
	helm, dir, catalog := needHelm(t), t.TempDir(), scopesCatalog(t)
	testkit.Write(t, dir, "Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	testkit.Write(t, dir, "values.yaml", "{enabled: true, labels: {a: b}, account: prod, size: 3}")
	testkit.Write(t, dir, "templates/composition.yaml", composition)
	testkit.Write(t, dir, "templates/db.yaml", "apiVersion: demo.convgen.dev/v1beta1\nkind: DB\nmetadata:\n  name: {{ .Release.Name }}\n")
	for _, changed := range []int{1, 0} {
		result, err := Migrate(catalog, []string{dir}, Options{Namespace: "team"})
		testkit.Must(t, err)
		if got := printed(result); result.Changed != changed || result.Findings() != 1 || !strings.Contains(got, "db.yaml:1: names the cluster-scoped") {
			t.Fatalf("want %d changed, and only the managed resource listed:\n%s", changed, got)
		}
		testkit.Must(t, result.Write())
	}
	out, err := exec.Command(helm, "template", "shop", dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	base := pipelinePath.Item(0).With(fieldpath.Of("input", "resources")...).Item(0).Child("base")
	got := map[string]string{}
	for _, object := range objectsIn(t, out) {
		got[object.Get("metadata").Canonical()] = base.In(object).Get("spec").String()
	}
	for metadata, spec := range map[string]string{
		`{"labels":{"a":"b"},"name":"shop-db"}`: `"disk":[{"size":3}]`,
		`{"name":"shop-db-namespaced"}`:         `"disk":{"size":3}`,
	} {
		if len(got) != 3 || !strings.Contains(got[metadata], spec) {
			t.Errorf("no %s with %s in:\n%s", metadata, spec, out)
		}
	}
	for _, want := range []string{"ClusterProviderConfig", `"prod"`, `["Observe","Create","Update","LateInitialize"]`} {
		if !strings.Contains(got[`{"name":"shop-db-namespaced"}`], want) {
			t.Errorf("the counterpart lacks %s:\n%s", want, out)
		}
	}
}
