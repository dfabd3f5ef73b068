package initialize

import (
	"fmt"
	"go/ast"
	"go/token"
	"strings"
)

// webhookSwitch returns the condition under which the provider wants webhooks, and the nodes that it depends on.
func (m *mainFunction) webhookSwitch() (condition string, needed []ast.Node) {
	value := setting(m.Body, "StartWebhooks")
	if value != nil && !isIdent(value, "true") && !isIdent(value, "false") {
		condition = m.file.textOf(value)
		if either, ok := value.(*ast.BinaryExpr); ok && either.Op == token.LOR {
			condition = "(" + condition + ")"
		}
	} else if value = setting(m.Body, "CertDir"); value != nil {
		if _, isFlag := value.(*ast.StarExpr); isFlag {
			condition = m.file.textOf(value) + ` != ""`
		}
	}
	if condition == "" {
		return "", nil
	}
	for _, name := range freeNames(value) {
		if set := assignmentsTo(m.Body, name.Name); len(set) > 0 {
			needed = append(needed, set[0].Node)
		}
	}
	return condition, needed
}

// addServer gives a manager that has none a server with Crossplane's certificates. It returns the condition that
// there are any, since such a provider may also be run outside a cluster.
func (m *mainFunction) addServer() (conditions []string) {
	for _, s := range m.file.pkg.files {
		if setting(s.syntax, "WebhookServer") != nil {
			return nil
		}
	}
	certs := func(s *source) string { return s.nameFor(adapterPackage, "upjet", "convgenupjet") + ".CertsDir()" }
	for _, s := range m.file.pkg.files {
		for _, f := range s.functions() {
			for _, c := range all[*ast.CallExpr](f.Body) {
				if !isNewManager(s.qualified(c.Fun)) || len(c.Args) != 2 {
					continue
				}
				if options, ok := valueOf(f.Body, c.Args[1]).(*ast.CompositeLit); ok {
					webhook := s.nameFor(controllerRuntime+"/pkg/webhook", "webhook", "ctrlwebhook")
					const server = "WebhookServer: %s.NewServer(%[1]s.Options{CertDir: %s})"
					s.addField(options, fmt.Sprintf(server, webhook, certs(s)))
					return []string{certs(m.file) + ` != ""`}
				}
			}
		}
	}
	m.provider.byHand(m.file.place(m), "init finds no options of the manager to add a webhook server to",
		"set their WebhookServer as docs/init.md#by-hand shows")
	return nil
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
