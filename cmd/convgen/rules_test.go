package main

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/convgen/convgen/internal/testkit"
)

const everyRule = `drainTimeout: 90s, zones: "a,b", image: "shop:v2", host: db, port: 1, env: {TZ: utc}, policy: Retain,
 labels: [{key: b, value: c}], volumes: {data: {path: /d}}, backup: {target: s3}, name: shop, tags: [a], moreTags: [b],
 configMap: c, replicas: 3, values: {debug: true}, config: "a: 1 # one", public: true, primary: a,
 disk: {size: 4, unit: Ki, type: ssd}, probes: [{path: /, period: 1m}]`

// ruledProject has the kinds of testkit.RuledCRDs, with their config.
func ruledProject(t *testing.T) {
	t.Helper()
	config, crds := testkit.Read(t, testkit.Path("testdata", "rules", "convgen.yaml")), testkit.RuledCRDs(t)
	t.Chdir(testkit.Module(t))
	testkit.Write(t, "", "package/crds/server.json", crds[0])
	testkit.Write(t, "", "package/crds/cache.json", crds[1])
	testkit.Write(t, "", "convgen.yaml", config)
}

func ruledObject(kind, version, spec string) string {
	return "apiVersion: " + testkit.Group + "/" + version + "\nkind: " + kind + "\nmetadata: {name: a}\nspec: {" + spec + "}\n"
}

func TestStampedRulesConvertAsTheConfigDoes(t *testing.T) {
	ruledProject(t)
	server := ruledObject("Server", "v1beta1", everyRule)
	both := server + "---\n" + ruledObject("Cache", "v1beta1", "forProvider: {ttl: 90s, name: a, tag: [{key: a, value: b}]}")
	want := convgen(t, exitClean, both, "convert", "-o", "json", "-")
	testkit.Contains(t, want.stdout, `"private":false`, `"bytes":4096`, `"ttlMinutes":1`)
	convgen(t, exitClean, "", "generate", "--stamp")
	testkit.Must(t, os.Remove("convgen.yaml"))
	if got := convgen(t, exitClean, both, "convert", "-o", "json", "-"); got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}

	certs := t.TempDir()
	client := http.Client{Transport: &http.Transport{TLSClientConfig: writeCerts(t, certs), DisableKeepAlives: true}}
	addresses, exit := serve(t, append([]string{"--certs-dir", certs}, onLoopback...)...)
	t.Cleanup(func() { <-exit })
	expectServed := func(given, want string) {
		t.Helper()
		object := testkit.Decode(t, want)
		answer, err := client.Post("https://"+addresses["webhook"]+"/convert", "application/json", strings.NewReader(
			`{"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview","request":{"uid":"u","desiredAPIVersion":`+
				testkit.JSON(t, object["apiVersion"])+`,"objects":[`+testkit.JSON(t, testkit.Decode(t, given))+`]}}`))
		testkit.Must(t, err)
		defer answer.Body.Close()
		var review apiextensionsv1.ConversionReview
		testkit.Must(t, json.NewDecoder(answer.Body).Decode(&review))
		got := testkit.Decode(t, string(review.Response.ConvertedObjects[0].Raw))
		if got, want := testkit.JSON(t, got["spec"]), testkit.JSON(t, object["spec"]); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	converted, _, _ := strings.Cut(want.stdout, "\n")
	expectServed(server, converted)
	expectServed(converted, server)
}

func TestConvertWarnsOfWhatARuleCannotCarry(t *testing.T) {
	ruledProject(t)
	if said := convgen(t, exitClean, ruledObject("Server", "v1beta1", everyRule), "convert", "-").stderr; said != "" {
		t.Errorf("another spelling is no loss, but it says %s", said)
	}
	lossy := ruledObject("Server", "v1beta1", "drainTimeout: 1d, disk: {size: 1, unit: Gi, type: a}")
	testkit.Contains(t, convgen(t, exitClean, lossy, "convert", "-").stderr,
		"spec.drainTimeout: some or all of this value has no form in v1beta2", "spec.disk.unit: a cel rule's way back")
}

func TestPlanComparesWhatRulesCompute(t *testing.T) {
	ruledProject(t)
	testkit.Write(t, "", "immutable.yaml", "Cache."+testkit.Group+": [displayName]")
	cache := func(version, fields string) string { return ruledObject("Cache", version, "forProvider: {"+fields+"}") }
	const old = "ttl: 120s, name: a, tag: [{key: a, value: b}]"
	for _, c := range []struct {
		older, newer, printed, said string
		exit                        int
	}{
		{cache("v1beta1", old), cache("v1beta3", "ttlMinutes: 2, name: a, displayName: a, tags: {a: b}"), "1 unchanged", "", exitClean},
		{cache("v1beta1", old), cache("v1beta3", "ttlMinutes: 3, name: a, displayName: a, tags: {a: b}"), "spec.forProvider.ttlMinutes", "", exitClean},
		{cache("v1beta1", "ttl: 120s"), cache("v1beta1", "ttl: 2m"), "1 unchanged", "", exitClean},
		{cache("v1beta1", "name: a"), cache("v1beta1", "name: b"), "1 to replace", "", exitFindings},
		{cache("v1beta1", "ttl: 1d"), cache("v1beta1", "ttl: 2d"), "1 unchanged", "spec.forProvider.ttl: some or all", exitClean},
		{ruledObject("Server", "v1beta1", "disk: {size: 1, type: a}"),
			ruledObject("Server", "v1beta2", "disk: {bytes: 1024, class: class-a, type: a}, policy: Retain, tier: basic"), "1 unchanged", "", exitClean},
	} {
		out := convgen(t, c.exit, c.newer, "plan", "--immutable", "immutable.yaml", testkit.Write(t, "", "old.yaml", c.older), "-")
		testkit.Contains(t, out.stdout, c.printed)
		if testkit.Contains(t, out.stderr, c.said); c.said == "" && out.stderr != "" {
			t.Errorf("%s: %s", c.newer, out.stderr)
		}
	}
}
