package testkit

import (
	"encoding/json"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// RuledCRDs returns Server and Cache, whose rules in testdata/rules/convgen.yaml compute fields in every way.
func RuledCRDs(t testing.TB) []string {
	t.Helper()
	oneLine := strings.NewReplacer("\n", " ", "\t", "").Replace
	var server apiextensionsv1.CustomResourceDefinition
	Must(t, json.Unmarshal([]byte(CRD(t, "Server",
		oneLine(`{region: str, drainTimeout: str, zones: str, image: str, host: str, port: int, env: {"*": str},
			labels: [{key: str, value: str}], volumes: {"*": {path: str, legacy: bool}}, policy: str=Retain,
			backup: {target: str, days: int}, name: str, tags: [str], moreTags: [str], secret: str, configMap: str,
			replicas: int, values: {"*": any}, config: str, public: bool,
			disk: {size: int, unit: str=Ki, type: str, zone: str}, primary: str, standby: str,
			probes: [{path: str, period: str, note: str}], retention: {days: int, weeks: int}}`),
		oneLine(`{region: str, deletion: {drainSeconds: int}, zones: [str], repository: str, version: str,
			endpoint: str, env: [{name: str, value: str}], labels: {"*": str}, volumes: [{name: str, path: str}],
			policy: str=Delete, tier: str, backup: {target: str, days: int}, name: str, displayName: str, tags: [str],
			source: str, sourceKind: str, values: {"*": any}, debug: bool, config: {"*": any}, private: bool,
			disk: {bytes: int, class: str, type: str, zone: str}, primary: str, standby: str,
			checks: [{path: str, seconds: int}], retention: {hours: int}}`))), &server))
	merges := func(version int, name, key string) {
		fields := server.Spec.Versions[version].Schema.OpenAPIV3Schema.Properties["spec"].Properties
		list := fields[name]
		list.XListType = new("set")
		if key != "" {
			list.XListType, list.XListMapKeys, list.Items.Schema.Required = new("map"), []string{key}, []string{key}
		}
		fields[name] = list
	}
	merges(0, "labels", "key")
	merges(1, "env", "name")
	merges(1, "volumes", "name")
	merges(1, "tags", "")

	cache := func(fields string) string {
		return "{managementPolicies: [str], for: {" + fields + "}, init: {" + fields + "}, at: {" + fields + "}}"
	}
	const later = `region: str, name: str, displayName: str, tags: {"*": str}, `
	return []string{JSON(t, server), CRD(t, "Cache",
		cache("region: str, name: str, tag: [{key: str, value: str}], ttl: str"),
		cache(later+"ttlSeconds: int"), cache(later+"ttlMinutes: int"))}
}
