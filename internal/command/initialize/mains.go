package initialize

import (
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
)

const (
	controllerRuntime = "sigs.k8s.io/controller-runtime"
	setupWebhook      = "SetupWebhookWithManager"
	serveByHand       = "call upjet.Serve as docs/init.md#by-hand shows"
)

// mainFunction builds upjet's configs, and sets up the controllers.
type mainFunction struct {
	function
	provider *provider
	configs  []*configFunction
}

// findMains takes a family's template and each program that came from it alike.
func (p *provider) findMains(configs []*configFunction) (mains []*mainFunction) {
	var candidates []*source
	for _, name := range p.filesWith(`"` + p.importPathOf(controllersFolder)) {
		if isUnder(name, controllersFolder) || path.Ext(name) != ".go" && !strings.Contains(path.Base(name), "main") {
			continue
		}
		if s := p.open(name); s != nil && s.pkg.uses(p.isSetup("Setup")) {
			candidates = append(candidates, s)
		}
	}
	for _, s := range candidates {
		if slices.ContainsFunc(mains, func(m *mainFunction) bool { return m.file.pkg == s.pkg }) {
			continue
		}
		count := len(mains)
		for _, file := range s.pkg.files {
			for _, f := range file.functions() {
				if configs[0].callsIn(f) != nil && file.reaches(f.Body, p.isSetup("Setup")) {
					mains = append(mains, &mainFunction{f, p, configs})
				}
			}
		}
		if len(mains) == count && !p.serves(s.pkg) {
			p.byHand(s.place(s.syntax.Name), "no function here both calls "+configs[0].Name.Name+
				" and sets up the controllers", serveByHand)
		}
	}
	generated := slices.IndexFunc(candidates, (*source).isGenerated)
	hasTemplate := slices.ContainsFunc(candidates, (*source).isTemplate)
	switch {
	case len(candidates) == 0:
		p.byHand(finding.Place{File: "cmd/provider/main.go", Line: 1},
			"no program sets up the controllers of "+controllersFolder, serveByHand)
	case generated >= 0 && !hasTemplate && !p.serves(candidates[generated].pkg):
		p.byHand(candidates[generated].placeAt(0), "the template of this file is in no file such as main.go.tmpl",
			"embed it from one, or in it and here, "+serveByHand)
	}
	return mains
}

// isSetup matches the functions that upjet generates for all of a scope's controllers, by how their names start.
func (p *provider) isSetup(prefix string) matcher {
	return func(imported, name string) bool {
		folder := p.folderOf(imported)
		return strings.HasPrefix(name, prefix) && slices.Contains(controllerRoots, folder)
	}
}

var controllerRoots = []string{controllersFolder, controllersFolder + "/cluster", controllersFolder + "/namespaced"}

func (p *provider) serves(pkg *goPackage) bool {
	return pkg.uses(named(adapterPackage, "Serve", "Register", "Adapt")) ||
		pkg.uses(named(p.importPathOf(conversionsFolder), "Register"))
}

func isNewManager(imported, name string) bool {
	return imported == controllerRuntime && name == "NewManager" ||
		imported == controllerRuntime+"/pkg/manager" && name == "New"
}

// manager returns the variable of the controller manager, and where it is set.
func (m *mainFunction) manager() (name string, set ast.Node) {
	for _, a := range assignments(m.Body) {
		if m.file.reaches(a.right[0], isNewManager) {
			return m.file.textOf(a.left[0]), a.Node
		}
	}
	for _, parameter := range fields(m.Type.Params) {
		if selects(parameter.kind, "Manager") {
			return parameter.name, m.Type
		}
	}
	return "", nil
}

// configIn returns an expression for the config that a call returns, and where that is set.
func (m *mainFunction) configIn(c *call, result int) (expression string, set ast.Node) {
	for _, a := range assignments(m.Body) {
		target := m.file.textOf(a.left[min(result, len(a.left)-1)])
		value := a.right[0]
		if pointer, ok := value.(*ast.UnaryExpr); ok {
			value = pointer.X
		}
		if value == c.CallExpr && target != "_" {
			return target, a.Node
		}
		if literal, ok := value.(*ast.CompositeLit); ok {
			for _, element := range literal.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok && pair.Value == c.CallExpr {
					return target + "." + m.file.textOf(pair.Key), a.Node
				}
			}
		}
	}
	return "", nil
}

// firstStatement returns the function's first own statement that reaches a name. With descend, it looks inside an if.
func (m *mainFunction) firstStatement(block *ast.BlockStmt, matches matcher, descend bool) ast.Stmt {
	for _, statement := range block.List {
		if !m.file.reaches(statement, matches) {
			continue
		}
		check, ok := statement.(*ast.IfStmt)
		if ok && descend && m.file.reaches(check.Body, matches) &&
			(check.Init == nil || !m.file.reaches(check.Init, matches)) {
			return m.firstStatement(check.Body, matches, descend)
		}
		return statement
	}
	return nil
}

// checked returns a statement that makes a call, and handles its error in the way of the function.
func (m *mainFunction) checked(call, message string) string {
	results := fields(m.Type.Results)
	if len(results) == 0 {
		for _, c := range all[*ast.CallExpr](m.Body) {
			if selects(c.Fun, "FatalIfError") {
				return fmt.Sprintf("%s(%s, %q)\n", m.file.textOf(c.Fun), call, message)
			}
		}
	}
	condition, failure := "err := "+call+"; err != nil", "panic(err)"
	if call == "err" {
		condition = "err != nil"
	}
	if len(results) == 1 && isIdent(results[0].kind, "error") {
		failure = "return err"
	}
	return "if " + condition + " {\n\t" + failure + "\n}\n"
}
