package upjet

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/crossplane/upjet/v2/pkg/pipeline/templates"
	"golang.org/x/mod/module"
)

// ControllerTemplate adds replacement to a controller template, or for "" to
// upjet's own. Give the result to config.WithControllerTemplate. conversions is
// the import path of the package that convgen generate writes.
//
// Resources that run Terraform's CLI are left as they are, and their reconciler
// refuses the policy Replace.
func ControllerTemplate(base, conversions string) (string, error) {
	if err := module.CheckImportPath(conversions); err != nil {
		return "", fmt.Errorf("the generated package: %w", err)
	}
	const inProcess = "\n{{- if or .UseTerraformPluginSDKClient .UseTerraformPluginFrameworkClient }}"
	const options = "opts := []managed.ReconcilerOption{"
	text := cmp.Or(base, templates.ControllerTemplate)
	for _, edit := range []struct{ anchor, before, after string }{
		{anchor: "{{ .Imports }}", after: inProcess + "\n\tconvgenconversions " + strconv.Quote(conversions) + `
	convgenreplace "github.com/convgen/convgen/pkg/replace"
	convgenupjet "github.com/convgen/convgen/pkg/upjet"
{{- end }}`},
		{anchor: options, before: `withConnector := func(c managed.ExternalConnector) managed.ReconcilerOption {` +
			inProcess + `
		options := convgenreplace.Options{Immutable: convgenconversions.ImmutableFields}
		c = convgenupjet.Replacing(mgr.GetClient(), o.OperationTrackerStore, ` +
			`o.Provider.Resources["{{ .ResourceType }}"], options, c)
		{{- end }}
		return managed.WithExternalConnector(c)
	}
	`, after: inProcess + `
		managed.WithReconcilerSupportedManagementPolicies(convgenreplace.SupportedPolicies()),
		{{- end }}`},
	} {
		if strings.Count(text, edit.anchor) != 1 {
			return "", unfamiliarTemplate(edit.anchor)
		}
		text = strings.Replace(text, edit.anchor, edit.before+edit.anchor+edit.after, 1)
	}
	head, rest, _ := strings.Cut(text, options)
	wrapped := connectorOption.ReplaceAllString(rest, "withConnector(")
	if wrapped == rest {
		return "", unfamiliarTemplate("managed.WithExternalConnector(")
	}
	return head + options + wrapped, nil
}

var connectorOption = regexp.MustCompile(`managed\.WithExternalConnect[eo]r\(`)

func unfamiliarTemplate(anchor string) error {
	return fmt.Errorf("the controller template needs %q exactly once; or call upjet.Replacing in it yourself", anchor)
}
