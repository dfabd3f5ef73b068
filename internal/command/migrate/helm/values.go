package helm

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

func mayHaveValues(name string) bool {
	folder, _, _ := strings.Cut(name, "/")
	return document.IsManifestName(name) &&
		!slices.Contains([]string{"Chart.yaml", "values.schema.json", "charts", "crds"}, folder)
}

// valueSets returns none, each values file of the chart and of the options, and all of the options' together.
func (c *chart) valueSets() [][]string {
	sets := [][]string{nil}
	for _, f := range c.files {
		if isTemplate(f.name) {
			continue
		}
		documents, _ := document.Parse(f.name, []byte(f.old))
		if len(documents) != 1 || documents[0].Value().Kind() != jsontree.Object {
			continue
		}
		switch values := documents[0].Value(); {
		case f.name == "values.yaml":
			if enabled := enabledIn(values); enabled != nil {
				c.replaced[allEnabled], c.paths[allEnabled] = enabled.Append(nil), ""
				sets = append(sets, []string{allEnabled})
			}
		case values.Get("kind") == nil || values.Get("apiVersion") == nil:
			sets = append(sets, []string{f.name})
		}
	}
	for _, file := range c.Values {
		sets = append(sets, []string{document.RealPath(file)})
	}
	if len(c.Values) > 1 {
		sets = append(sets, xslices.Map(c.Values, document.RealPath))
	}
	return sets
}

// allEnabled is a values file that renders more of a chart, since most of its conditions are off by default.
const allEnabled = "convgen-enabled.json"

// enabledIn returns each false of some values as true, or nil.
func enabledIn(values *jsontree.Node) *jsontree.Node {
	if values.String() == "false" {
		return jsontree.NewBool(true)
	}
	enabled := jsontree.NewObject()
	for name, member := range values.Members() {
		enabled.Set(name, enabledIn(member))
	}
	if enabled.Len() == 0 {
		return nil
	}
	return enabled
}

func describe(values []string) string {
	switch {
	case values == nil:
		return "with the chart's values"
	case values[0] == allEnabled:
		return "with each false of the chart's values made true"
	}
	return "with " + strings.Join(xslices.Map(values, filepath.Base), " and ")
}
