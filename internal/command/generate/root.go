package generate

import (
	"bytes"
	"fmt"
	"go/build"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/file/goapi"
	"github.com/convgen/convgen/internal/tree/gojson"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/migration"
	"github.com/convgen/convgen/templates"
)

// rootPackage is the templates' data.
type rootPackage struct {
	Package    string
	ImportPath string // set only with typed functions
	CRDs       []string
	Groups     map[string]*planGroup
	Group      *planGroup // the one that is being rendered
	Typed      []typedImport
	Immutable  map[string][]string
	// Spokes are upjet's files with ConvertTo and ConvertFrom. Only for those does it import the typed functions.
	Spokes fileset.Set
}

// PlansImport is the path of the package that has the plans.
func (r *rootPackage) PlansImport() string {
	if len(r.Spokes) == 0 {
		return r.ImportPath
	}
	return r.ImportPath + "/" + linkedPlans
}

type planGroup struct {
	Variable string
	Plans    []conversion.EmbeddedPlan
	// HasCEL says that the plans' file imports the evaluator. No other provider should pay for it.
	HasCEL bool
}

type typedImport struct{ Alias, ImportPath string }

func newRootPackage(project *migration.Project, options Options) (*rootPackage, error) {
	out, err := filepath.Abs(options.Out)
	if err != nil {
		return nil, err
	}
	root := &rootPackage{Package: packageIn(out), Groups: map[string]*planGroup{}, Immutable: options.Immutable}
	for _, path := range options.CRDs {
		path, err := filepath.Abs(path)
		if err == nil {
			path, err = filepath.Rel(out, path)
		}
		if err != nil {
			return nil, fmt.Errorf("the tests cannot reach the CRDs by a relative path: %w", err)
		}
		root.CRDs = append(root.CRDs, filepath.ToSlash(path))
	}
	variables := names{}
	for _, kind := range project.Planned() {
		text, err := planLiteral(kind.Plan)
		if err != nil {
			return nil, err
		}
		group := kind.Plan.Group
		if root.Groups[group] == nil {
			root.Groups[group] = &planGroup{Variable: variables.claim("plansOf" + pascal(group))}
		}
		embedded := conversion.EmbeddedPlan{Group: group, Kind: kind.Plan.Kind, Hooks: kind.Plan.Hooks(), JSON: text}
		root.Groups[group].Plans = append(root.Groups[group].Plans, embedded)
		root.Groups[group].HasCEL = root.Groups[group].HasCEL || slices.ContainsFunc(kind.Plan.Hops, hasCEL)
	}
	return root, nil
}

func hasCEL(hop conversion.Hop) bool {
	return slices.ContainsFunc(hop.AllSteps(), func(s conversion.Step) bool { return s.CEL != nil })
}

// packageIn returns the package of a folder's hand-written files, or else a name from the folder's.
func packageIn(folder string) string {
	files, _ := goapi.GoFiles(folder) // the folder need not exist yet
	for _, path := range files {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly)
		built, _ := build.Default.MatchFile(folder, filepath.Base(path))
		if err == nil && built && !strings.HasPrefix(filepath.Base(path), filePrefix) {
			return file.Name.Name
		}
	}
	return packageName(filepath.Base(folder))
}

// planLiteral writes a plan for a raw string, with a step on each line.
func planLiteral(plan *conversion.Plan) (string, error) {
	var encoded bytes.Buffer
	if err := gojson.Write(&encoded, plan, ""); err != nil {
		return "", err
	}
	root, err := jsontree.Parse(encoded.String())
	if err != nil {
		return "", err
	}
	text := string(appendSpread(nil, root, ""))
	return strings.NewReplacer("`", `\u0060`, "\ufeff", `\ufeff`).Replace(text), nil
}

var spreadLists = []string{"hops", "versions", "steps", "lists", "fields"}

// appendSpread starts a line for each item of the plan's own lists.
func appendSpread(out []byte, object *jsontree.Node, indent string) []byte {
	out = append(out, '{')
	separator := ""
	for name, value := range object.Members() {
		out = append(jsontree.AppendQuoted(append(out, separator...), name), ':')
		separator = ","
		switch {
		case value.Kind() == jsontree.Object && name == "move" || name == "items" && value.Get("fields") != nil:
			out = appendSpread(out, value, indent)
		case value.Item(0).Kind() == jsontree.Object && slices.Contains(spreadLists, name):
			opener := "["
			for _, item := range value.Items() {
				out, opener = appendSpread(append(out, opener+"\n\t"+indent...), item, indent+"\t"), ","
			}
			out = append(out, ']')
		default:
			out = value.Append(out)
		}
	}
	return append(out, '}')
}

func (r *rootPackage) render() ([]source, error) {
	parsed, err := template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).ParseFS(templates.FS, "*.tmpl")
	if err != nil {
		return nil, err
	}
	var sources []source
	add := func(name, path string) {
		var code bytes.Buffer
		if err == nil {
			err = parsed.ExecuteTemplate(&code, name+".go.tmpl", r)
		}
		sources = append(sources, source{path, code.Bytes()})
	}
	add("register", registerFile)
	add("roundtrip_test", filePrefix+"roundtrip_test.go")
	if len(r.Typed) > 0 {
		add("typed_test", filePrefix+"typed_test.go")
	}
	if r.Immutable != nil {
		add("immutable", filePrefix+"immutable.go")
	}
	plansFolder := ""
	if len(r.Spokes) > 0 {
		plansFolder = linkedPlans
		add("converter", filepath.Join(plansFolder, filePrefix+"converter.go"))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Groups)) {
		r.Group = r.Groups[name]
		add("plans", filepath.Join(plansFolder, plansPrefix+name+".go"))
	}
	return sources, err
}
