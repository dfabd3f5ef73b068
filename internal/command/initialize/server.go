package initialize

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

const webhookPackage = controllerRuntime + "/pkg/webhook"

func (s *source) adapter() string { return s.nameFor(adapterPackage, "upjet", "convgenupjet") }

// underCrossplane is the condition for a server that has Crossplane's certificates.
func (s *source) underCrossplane() string { return s.adapter() + `.CertsDir() != ""` }

func (g *goPackage) sets(field string) bool {
	return slices.ContainsFunc(g.files, func(s *source) bool { return setting(s.syntax, field) != nil })
}

// addServer gives the manager a server with Crossplane's certificates.
func (m *mainFunction) addServer() {
	for _, s := range m.file.pkg.files {
		for _, f := range s.functions() {
			for _, c := range all[*ast.CallExpr](f.Body) {
				if !isNewManager(s.qualified(c.Fun)) || len(c.Args) != 2 {
					continue
				}
				if options, ok := valueOf(f.Body, c.Args[1]).(*ast.CompositeLit); ok {
					webhook := s.nameFor(webhookPackage, "webhook", "ctrlwebhook")
					const server = "WebhookServer: %s.NewServer(%[1]s.Options{CertDir: %s.CertsDir()})"
					s.addField(options, fmt.Sprintf(server, webhook, s.adapter()))
					return
				}
			}
		}
	}
	m.provider.byHand(m.file.place(m), "init finds no options of the manager to add a webhook server to",
		"set their WebhookServer as docs/init.md#by-hand shows")
}

// startServer returns the condition for using a server that the provider has never started. Such a provider also
// runs outside a cluster, where the server would stop it for want of certificates.
func (m *mainFunction) startServer(at ast.Stmt) (condition string, needed []ast.Node) {
	s, options := m.serverOptions()
	if options == nil {
		m.provider.byHand(m.file.place(m), "init cannot tell where the webhook server looks for certificates",
			"give it Crossplane's, and "+serveByHand)
		return "", nil
	}
	folder := setting(options, "CertDir")
	isAssigned := slices.ContainsFunc(assignments(s.syntax), func(a assignment) bool {
		return selects(a.left[0], "CertDir")
	})
	if folder == nil && !isAssigned {
		s.addField(options, "CertDir: "+s.adapter()+".CertsDir()")
	}
	if folder == nil || s != m.file || !encloses(m.Body, folder) ||
		slices.ContainsFunc(all[*ast.FuncLit](m.Body), func(f *ast.FuncLit) bool { return encloses(f, folder) }) {
		return m.file.underCrossplane(), nil
	}
	for _, name := range freeNames(folder) {
		if set := assignmentsTo(m.Body, name.Name); len(set) > 0 {
			needed = append(needed, set[0].Node)
		}
	}
	if slices.ContainsFunc(needed, func(n ast.Node) bool { return !m.isKnownAt(n, at) }) {
		return s.underCrossplane(), nil
	}
	return s.adapter() + ".NeedsWebhook(" + s.textOf(folder) + ")", needed
}

// serverOptions goes by the type, since the options of the metrics server have a CertDir too.
func (m *mainFunction) serverOptions() (*source, *ast.CompositeLit) {
	for _, s := range m.file.pkg.files {
		for _, literal := range all[*ast.CompositeLit](s.syntax) {
			if named(webhookPackage, "Options")(s.qualified(literal.Type)) {
				return s, literal
			}
		}
	}
	return nil, nil
}

// addField sets a field apart from the others, so that gofmt does not align them anew.
func (s *source) addField(literal *ast.CompositeLit, field string) {
	end := offset(literal.Rbrace)
	switch {
	case len(literal.Elts) == 0:
		s.insert(end, field)
	case strings.TrimSpace(s.text[s.lineStart(end):end]) != "":
		s.insert(offset(literal.Elts[len(literal.Elts)-1].End()), ", "+field)
	default:
		s.insert(s.lineStart(end), "\n"+s.indented(field+",\n", literal.Elts[len(literal.Elts)-1]))
	}
}
