package migration_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/command/generate/stamp"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/model/declared"
	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/migration"
)

const (
	managedType = `"kind":"ManagedResourceDefinition","apiVersion":"apiextensions.crossplane.io/v1alpha1"`
	renameRules = `{"kinds":[{"kind":"Thing.demo.convgen.dev","from":"v1beta1","to":"v1beta2",` +
		`"rules":[{"move":{"from":"name","to":"dbName"}}]}]}`
)

func withMetadata(definition, member string) string {
	return strings.Replace(definition, `"metadata":{`, `"metadata":{`+member+",", 1)
}

func withStamp(definition, key, value string) string {
	return withMetadata(definition, `"annotations":{"convgen.dev/`+key+`":`+strconv.Quote(value)+"}")
}

func asManaged(t *testing.T, definition string) string {
	const plainType = `"kind":"CustomResourceDefinition","apiVersion":"apiextensions.k8s.io/v1"`
	testkit.Contains(t, definition, plainType)
	changes := strings.NewReplacer(plainType, managedType, `"spec":{"group"`, `"spec":{"state":"Active","group"`)
	return changes.Replace(definition)
}

func TestRulesComeFromTheManagedResourceDefinition(t *testing.T) {
	plain := testkit.CRD(t, "Thing", "for: {name: str}", "for: {dbName: str}")
	managed := asManaged(t, withStamp(plain, "rules", renameRules))
	derived := withMetadata(plain, `"ownerReferences":[{`+managedType+`}]`)
	earlier, edited := testkit.CRD(t, "Thing", "for: {name: str}"), strings.Replace(derived, "dbName", "db", 1)
	const differently = "is also defined, differently"
	for name, test := range map[string]struct {
		definitions  []string
		config, fail string
	}{
		"alone":                {definitions: []string{managed}},
		"after its CRD":        {definitions: []string{derived, managed}},
		"before its CRD":       {definitions: []string{managed, plain}},
		"over an older stamp":  {definitions: []string{withStamp(derived, "rules", "{}"), managed}},
		"the CRD and a config": {definitions: []string{derived}, config: renameRules},
		"beside its state":     {definitions: []string{managed, `{` + managedType + `,"spec":{"state":"Active"}}`}},
		"another's rules":      {definitions: []string{withStamp(plain, "rules", "{}"), managed}, fail: differently},
		"another's versions":   {definitions: []string{earlier, managed}, fail: differently},
		"another's schema":     {definitions: []string{edited, managed}, fail: differently},
	} {
		t.Run(name, func(t *testing.T) {
			file := testkit.Write(t, t.TempDir(), "crds.yaml", strings.Join(test.definitions, "\n---\n"))
			sources := migration.Sources{CRDs: []string{file}, Warn: func(message string) { t.Error(message) }}
			if test.config != "" {
				sources.Config = testkit.Write(t, t.TempDir(), "convgen.yaml", test.config)
			}
			project, err := migration.Load(sources)
			if err != nil && test.fail != "" {
				testkit.Contains(t, err.Error(), test.fail)
				return
			}
			testkit.Must(t, err)
			if test.fail != "" || len(project.Kinds) != 1 || project.Kinds[0].Rules != renameRules {
				t.Errorf("got %d kinds, the first with the rules %q", len(project.Kinds), project.Kinds[0].Rules)
			}
		})
	}
}

func TestACRDWithoutItsManagedResourceDefinitionGetsAWarning(t *testing.T) {
	plain := testkit.CRD(t, "Thing", "for: {name: str}", "for: {name: str}")
	file := testkit.Write(t, t.TempDir(), "crd.json", withMetadata(plain, `"ownerReferences":[{`+managedType+`}]`))
	var warning string
	project, err := migration.Load(migration.Sources{CRDs: []string{file}, Warn: func(text string) { warning = text }})
	testkit.Must(t, err)
	if testkit.Contains(t, warning, "cannot tell the provider's rules"); project.Kinds[0].Plan == nil {
		t.Error("the kind has no plan")
	}
}

func stampAll(t *testing.T, sources migration.Sources) {
	t.Helper()
	project, err := migration.Load(sources)
	testkit.Must(t, err)
	files := fileset.Set{}
	testkit.Must(t, stamp.Add(project, declared.Answer{}, files))
	_, err = files.Write()
	testkit.Must(t, err)
}

func TestStampGoesToTheManagedResourceDefinition(t *testing.T) {
	plain := testkit.CRD(t, "Thing", "for: {name: str}", "for: {dbName: str}")
	file := testkit.Write(t, t.TempDir(), "crds.yaml", plain+"\n---\n"+asManaged(t, plain))
	config := testkit.Write(t, t.TempDir(), "convgen.yaml", renameRules)
	stampAll(t, migration.Sources{CRDs: []string{file}, Config: config})
	first, second, _ := strings.Cut(testkit.Read(t, file), "\n---\n")
	if testkit.Contains(t, second, "convgen.dev/rules"); first != plain {
		t.Errorf("the CRD has changed: %s", first)
	}
}
