package initialize

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

var isRegistry = named(upjetModule+"/pkg/controller/conversion", "RegisterConversions")

// serveConversions goes before the provider's own webhooks, and so under its switch for them. Without any, it goes
// before the controllers.
func (m *mainFunction) serveConversions(lock string) {
	p, s := m.provider, m.file
	if p.serves(s.pkg) {
		return
	}
	manager, managerSet := m.manager()
	configs, building, needed := m.scopeConfigs()
	if manager == "" || configs == nil || !token.IsExported(lock) {
		p.byHand(s.place(m), "init finds no variables for the manager, the lock and each scope's config", serveByHand)
		return
	}
	at := m.firstStatement(m.Body, p.isSetup(setupWebhook), true)
	hasWebhooks := at != nil
	if !hasWebhooks {
		at = m.firstStatement(m.Body, p.isSetup("Setup"), false)
	}
	var condition string
	var sources []ast.Node
	switch {
	case !s.pkg.sets("WebhookServer"):
		m.addServer()
		condition = s.underCrossplane()
	case !hasWebhooks:
		condition, sources = m.startServer(at)
	}
	needed = append(append(needed, sources...), managerSet)
	if late := slices.IndexFunc(needed, func(n ast.Node) bool { return !m.isKnownAt(n, at) }); late >= 0 {
		p.byHand(s.place(needed[late]), fmt.Sprintf("conversions need this at line %d", s.place(at).Line),
			"move it before that line, into the function's own block")
		return
	}
	lines := building + m.registration(manager, lock, configs)
	if condition != "" {
		lines = "if " + condition + " {\n\t" +
			strings.ReplaceAll(strings.TrimSuffix(lines, "\n"), "\n", "\n\t") + "\n}\n"
	}
	if !hasWebhooks {
		at, lines = m.paragraphOf(at, needed), lines+"\n"
	}
	s.insertBefore(at, lines)
}

// isKnownAt reports whether what a node declares can be used at a statement.
func (m *mainFunction) isKnownAt(node ast.Node, at ast.Stmt) bool {
	assigned, isAssignment := node.(*ast.AssignStmt)
	isOuter := isAssignment && assigned.Tok == token.ASSIGN
	return node.End() <= at.Pos() && (isOuter || !contains(m.Body, func(scope ast.Node) bool {
		switch scope.(type) {
		case *ast.BlockStmt, *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt:
			return encloses(scope, node) && !encloses(scope, at)
		}
		return false
	}))
}

// paragraphOf returns the statement after the blank line above at, or at itself if those between are needed first.
// Any of the provider's own code may fill the scheme.
func (m *mainFunction) paragraphOf(at ast.Stmt, needed []ast.Node) ast.Stmt {
	isOwn := func(imported, _ string) bool { return m.provider.isOwn(imported) }
	for i := slices.Index(m.Body.List, at); i > 0; i-- {
		above, first := m.Body.List[i-1], m.Body.List[i]
		if strings.Contains(m.file.text[offset(above.End()):offset(first.Pos())], "\n\n") {
			return first
		}
		if strings.Contains(m.file.textOf(above), "Scheme") || m.file.reaches(above, isOwn) ||
			slices.ContainsFunc(needed, func(n ast.Node) bool { return n.End() > above.Pos() }) {
			break
		}
	}
	return at
}

// scopeConfigs returns an expression for each scope's config, and the nodes that set them. Where main gives one
// config to both scopes, building is the code for the other.
func (m *mainFunction) scopeConfigs() (configs []string, building string, needed []ast.Node) {
	first := m.configs[0].callsIn(m.function)[0]
	for _, f := range m.configs {
		calls := f.callsIn(m.function)
		if calls == nil {
			if f.parameterTypes() != m.configs[0].parameterTypes() {
				return nil, "", nil
			}
			config := m.file.textOf(first.Fun.(*ast.SelectorExpr).X) + "." + f.Name.Name +
				m.file.text[offset(first.Lparen):offset(first.End())]
			if f.hasError {
				name := m.file.freeName("namespacedConfig")
				building = name + ", err := " + config + "\n" + m.checked("err", "Cannot get the namespaced config")
				config = name
			}
			configs = append(configs, config)
			continue
		}
		for result := range f.scopes {
			config, set := m.configIn(calls[0], result)
			if config == "" {
				return nil, "", nil
			}
			configs, needed = append(configs, config), append(needed, set)
		}
	}
	return configs, building, needed
}

func (f *configFunction) parameterTypes() string {
	return fmt.Sprint(xslices.Map(fields(f.Type.Params), func(p field) string { return f.file.textOf(p.kind) }))
}

func (m *mainFunction) registration(manager, lock string, configs []string) string {
	p, s := m.provider, m.file
	conversions := s.nameFor(p.importPathOf(conversionsFolder), "conversions", "convgenconversions")
	adapter := s.adapter()
	config := s.textOf(m.configs[0].callsIn(m.function)[0].Fun.(*ast.SelectorExpr).X)
	scopes := "Cluster: " + configs[cluster] + ","
	if len(configs) > 1 {
		scopes += " Namespaced: " + configs[namespaced] + ","
	}
	arguments := fmt.Sprintf("%s, %s.Provider{\n\tConverter: %s.Converter(), Lock: %s.%s,\n\t%s\n}",
		manager, adapter, conversions, config, lock, scopes)
	const failure = "Cannot serve the conversions"
	webhooks := m.missingWebhooks()
	if !s.pkg.uses(isRegistry) {
		return m.checked(adapter+".Serve("+strings.Join(append([]string{arguments}, webhooks...), ", ")+")", failure)
	}
	lines := m.checked(adapter+".Register("+arguments+")", failure)
	for _, setup := range webhooks {
		lines += m.checked(setup+"("+manager+")", "Cannot set up the webhooks")
	}
	return lines
}

// missingWebhooks names the generated function for each scope whose controllers main sets up without their webhooks.
func (m *mainFunction) missingWebhooks() (names []string) {
	p, s := m.provider, m.file
	for _, selector := range all[*ast.SelectorExpr](s.syntax) {
		imported, name := s.qualified(selector)
		if !p.isSetup("Setup")(imported, name) ||
			s.pkg.uses(func(i, n string) bool { return i == imported && strings.HasPrefix(n, setupWebhook) }) ||
			!p.generatesWebhooks(p.folderOf(imported)) {
			continue
		}
		setup := s.textOf(selector.X) + "." + setupWebhook
		if _, group, isFamily := strings.Cut(s.textOf(selector.Sel), "_"); isFamily {
			setup += "_" + group
		}
		if !slices.Contains(names, setup) {
			names = append(names, setup)
		}
	}
	return names
}
