package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
)

func TestGeneratedCodeRunsEveryRule(t *testing.T) {
	config, crds, passes := "kinds:\n", map[string]string{}, []string{}
	for kind, c := range map[string]struct{ old, next, rules string }{
		"Duration": {"wait: str", "seconds: int32", "duration: {from: wait, to: seconds, unit: s}"},
		"Split":    {"zones: str", "zones: [str]", "split: {path: zones, separator: ','}"},
		"Join":     {"host: str, port: str", "url: str", "join: {from: [host, port], to: url, separator: ':'}"},
		"Pair":     {"tags: {'*': str}", "tags: [{key: str, value: str}]", "pairs: {path: tags, key: key, value: value}"},
		"Parse":    {"config: str", "config: {'*': any}", "parse: {path: config, format: yaml}"},
		"Default":  {"policy: str", "policy: str", "default: {path: policy, value: Delete}"},
		"Copy":     {"name: str", "name: str, title: str", "copy: {from: name, to: title}"},
		"Union":    {"tag: [str], more: [str]", "tag: [str]", "union: {from: [tag, more], to: tag}"},
		"Embed":    {"image: str, config: any", "config: any", "move: {from: image, to: config.image}"},
		"Swap": {"a: str, b: str", "a: str, b: str",
			"move: {from: a, to: c}, move: {from: b, to: a}, move: {from: c, to: b}"},
		"Value": {"size: str", "bytes: int", "cel: {from: size, to: bytes, up: 'int(self)', down: 'string(self)'}"},
		"Block": {"db: {host: str, port: int32}", "db: {url: str}", `cel: {in: spec.forProvider.db,
			up: {url: "self.host + ':' + string(self.port)"},
			down: {host: "self.url.split(':')[0]", port: "int(self.url.split(':')[1])"}}`},
	} {
		crds[kind+".json"] = testkit.CRD(t, kind, "for: {"+c.old+"}", "for: {"+c.next+"}")
		rules := strings.Join(strings.Fields(c.rules), " ")
		config += fmt.Sprintf("- {kind: %s.%s, from: v1beta1, to: v1beta2, rules: [%s]}\n", kind, testkit.Group, rules)
		passes = append(passes,
			"PASS: TestConversionsKeepTheLaws/"+kind, "PASS: TestTypedFunctionsAgreeWithTheEngine/"+kind)
	}
	dir := provider(t, config, crds)
	convgen(t, exitClean, "", generateAll...)
	testkit.Contains(t, testkit.MustGo(t, dir, "test", "-v", "./conversions"), passes...)
	// The tests link more than the provider does.
	testkit.Contains(t, testkit.MustGo(t, dir, "list", "-deps", "./conversions"), "convgen/pkg/conversion/cel\n")
}

func TestAProviderWithoutCELRulesLinksNoCEL(t *testing.T) {
	dir := widgetProvider(t)
	convgen(t, exitClean, "", generateAll...)
	linked := testkit.MustGo(t, dir, "list", "-deps", "./conversions/...")
	testkit.Contains(t, linked, "convgen/pkg/conversion/webhook\n")
	if strings.Contains(linked, "cel-go") {
		t.Error("the generated packages import CEL")
	}
}
