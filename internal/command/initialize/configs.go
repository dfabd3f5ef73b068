package initialize

import (
	"go/ast"
	"slices"
	"strings"
)

// scope is the place of a config among the arguments of upjet's pipeline.Run.
type scope int

const (
	cluster scope = iota
	namespaced
)

func (s scope) String() string { return [...]string{"cluster", "namespaced"}[s] }

// configFunction returns upjet's config for one scope, or for both.
type configFunction struct {
	function
	// scopes are those of its first results. An error may follow them.
	scopes   []scope
	hasError bool
	// generatorCall is nil if the generator does not call it itself.
	generatorCall *call
}

// call is a call of a config function, and the function that makes it.
type call struct {
	*ast.CallExpr
	in function
}

func (f *configFunction) matcher() matcher {
	pkg := f.file.pkg
	return named(pkg.provider.importPathOf(pkg.folder), f.Name.Name)
}

func (f *configFunction) callsIn(host function) (calls []*call) {
	for _, c := range all[*ast.CallExpr](host.Body) {
		if f.matcher()(host.file.qualified(c.Fun)) {
			calls = append(calls, &call{c, host})
		}
	}
	return calls
}

// findConfigs returns the functions that the generator gets its configs from, the cluster-scoped one first.
func (p *provider) findConfigs(generator *goPackage) (configs []*configFunction) {
	for _, s := range generator.files {
		for _, host := range s.functions() {
			for _, selector := range all[*ast.SelectorExpr](host.Body) {
				f := p.configFunction(s.qualified(selector))
				isSame := func(c *configFunction) bool { return c.FuncDecl == f.FuncDecl }
				if f != nil && !slices.ContainsFunc(configs, isSame) {
					f.readUse(host)
					configs = append(configs, f)
				}
			}
		}
	}
	slices.SortStableFunc(configs, func(a, b *configFunction) int { return int(a.scopes[0] - b.scopes[0]) })
	var scopes []scope
	for _, f := range configs {
		scopes = append(scopes, f.scopes...)
		if f.file.pkg.folder != configFolder {
			p.byHand(f.file.place(f), "only the package in config/ can embed "+lockFile,
				"have the generator and main get each config from a function there")
			return nil
		}
	}
	if !slices.Equal(scopes, []scope{cluster}) && !slices.Equal(scopes, []scope{cluster, namespaced}) {
		main := generator.files[0]
		p.byHand(main.place(main.syntax.Name), "init cannot tell which function gives upjet each scope's config",
			"call one in config/ for each scope, or make the edits of docs/init.md#by-hand")
		return nil
	}
	return configs
}

func (p *provider) configFunction(imported, name string) *configFunction {
	if !p.isOwn(imported) {
		return nil
	}
	declared, ok := p.load(p.folderOf(imported)).function(name)
	if !ok {
		return nil
	}
	f, results := &configFunction{function: declared}, fields(declared.Type.Results)
	if last := len(results) - 1; last >= 0 && isIdent(results[last].kind, "error") {
		f.hasError, results = true, results[:last]
	}
	for i, result := range results {
		pointer, ok := result.kind.(*ast.StarExpr)
		if !ok || i > int(namespaced) || !named(upjetModule+"/pkg/config", "Provider")(f.file.qualified(pointer.X)) {
			return nil
		}
		f.scopes = append(f.scopes, scope(i))
	}
	if f.scopes == nil {
		return nil
	}
	return f
}

// readUse takes a function's scope from where its result goes, or else from its name.
func (f *configFunction) readUse(host function) {
	calls := f.callsIn(host)
	if len(calls) > 0 {
		f.generatorCall = calls[0]
	}
	if len(f.scopes) > 1 {
		return
	}
	var given []scope
	for _, run := range all[*ast.CallExpr](host.Body) {
		if !named(upjetModule+"/pkg/pipeline", "Run")(host.file.qualified(run.Fun)) || len(run.Args) < 2 {
			continue
		}
		for _, s := range []scope{cluster, namespaced} {
			if slices.ContainsFunc(calls, func(c *call) bool { return valueOf(host.Body, run.Args[s]) == c.CallExpr }) {
				given = append(given, s)
			}
		}
	}
	switch {
	case len(given) > 1:
		f.scopes = []scope{namespaced} // its arguments decide. Without the other scope, findConfigs refuses it
	case len(given) == 1:
		f.scopes = given
	case strings.Contains(strings.ToLower(f.Name.Name), "namespace"):
		f.scopes = []scope{namespaced}
	}
}
