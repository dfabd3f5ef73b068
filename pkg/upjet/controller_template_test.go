package upjet_test

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"
	"text/template"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/upjet"
)

func TestControllerTemplateWrapsOnlyClientsInTheProcess(t *testing.T) {
	text, err := upjet.ControllerTemplate("", "example.org/provider/internal/conversions")
	testkit.Must(t, err)
	parsed, err := template.New("").Parse(text)
	testkit.Must(t, err)
	for client, wrapped := range map[string]bool{"UseTerraformPluginSDKClient": true, "UseTerraformPluginFrameworkClient": true, "CLI": false} {
		for _, async := range []bool{false, true} {
			var code strings.Builder
			testkit.Must(t, parsed.Execute(&code, map[string]any{
				"Header": "", "GenStatement": "", "Package": "thing", "Imports": `v1 "example.org/provider/apis/v1"`, "TypePackageAlias": "v1.",
				"CRD": map[string]string{"Kind": "Thing"}, "ResourceType": "demo_thing", client: true, "UseAsync": async,
			}))
			_, err := parser.ParseFile(token.NewFileSet(), client, code.String(), 0)
			testkit.Must(t, err)
			for _, part := range []string{"convgenupjet.Replacing(", "convgenreplace.SupportedPolicies()", "internal/conversions"} {
				if strings.Contains(code.String(), part) != wrapped {
					t.Errorf("%s: having %s should be %t:\n%s", client, part, wrapped, &code)
				}
			}
		}
	}
}

func TestControllerTemplateRefusesWhatItCannotEdit(t *testing.T) {
	for _, c := range [][2]string{{"package thing", "example.org/conversions"}, {"", `example.org/"`}} {
		if _, err := upjet.ControllerTemplate(c[0], c[1]); err == nil {
			t.Errorf("%q passes", c)
		}
	}
}
