package initialize

import (
	"fmt"
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
)

const lockSource = `package %s

import _ "embed" // for the lock

// %s is what convgen bump has decided.
//
//go:embed convgen.lock
var %[2]s []byte
`

// applyLock returns the name of the config package's variable that holds the lock.
func (p *provider) applyLock(configs []*configFunction) string {
	if !exists(lockFile) {
		if exists(path.Base(lockFile)) {
			s := configs[0].file
			p.byHand(s.place(s.syntax.Name), "Go cannot embed the convgen.lock of the provider's root here",
				"move it to "+lockFile)
		}
		p.create(lockFile, "format: 1\n")
	}
	name := p.embedLock(configs[0].file)
	for _, f := range configs {
		if !f.file.reaches(f.Body, named(adapterPackage, "ApplyLock", "MustApplyLock")) {
			f.applyLock(name)
		}
	}
	return name
}

func (p *provider) embedLock(beside *source) string {
	for _, s := range beside.pkg.files {
		for _, block := range all[*ast.GenDecl](s.syntax) {
			for _, spec := range all[*ast.ValueSpec](block) {
				above := s.text[s.lineStart(max(s.lineStart(offset(spec.Pos()))-1, 0)):offset(spec.Pos())]
				if strings.Contains(above, "//go:embed convgen.lock") {
					return spec.Names[0].Name
				}
			}
		}
	}
	name := beside.freeName("Lock", "ConvgenLock")
	p.create(configFolder+"/convgen.go", beside.licence()+fmt.Sprintf(lockSource, beside.syntax.Name.Name, name))
	return name
}

// licence returns the comment that a file starts with, if it is about that.
func (s *source) licence() string {
	comments := s.syntax.Comments
	if len(comments) == 0 || comments[0] == s.syntax.Doc || comments[0].Pos() > s.syntax.Package {
		return ""
	}
	text := strings.Join(xslices.Map(comments[0].List, func(c *ast.Comment) string { return c.Text }), "\n")
	if !strings.Contains(text, "SPDX-") && !strings.Contains(text, "Copyright") {
		return ""
	}
	return text + "\n\n"
}

// applyLock edits the returns, since a provider may set versions up to the last moment.
func (f *configFunction) applyLock(lock string) {
	ast.Inspect(f.Body, func(node ast.Node) bool {
		if statement, ok := node.(*ast.ReturnStmt); ok && f.succeeds(statement) {
			f.applyLockAt(statement, lock)
		}
		_, isInner := node.(*ast.FuncLit)
		return !isInner
	})
}

// succeeds is false for a return that has no config, or that hands on an error.
func (f *configFunction) succeeds(statement *ast.ReturnStmt) bool {
	results := statement.Results
	if len(results) > 0 && isIdent(results[0], "nil") {
		return false
	}
	if len(results) > 0 && isIdent(results[len(results)-1], "nil") {
		return true
	}
	return !slices.ContainsFunc(all[*ast.IfStmt](f.Body), func(check *ast.IfStmt) bool {
		isFailure := strings.HasSuffix(f.file.textOf(check.Cond), "err != nil")
		return f.hasError && isFailure && encloses(check.Body, statement)
	})
}

func (f *configFunction) applyLockAt(statement *ast.ReturnStmt, lock string) {
	s := f.file
	adapter := s.adapter()
	results := xslices.Map(statement.Results, func(e ast.Expr) string { return s.textOf(e) })
	if len(results) == 0 {
		results = xslices.Map(fields(f.Type.Results), func(r field) string { return r.name })
	}
	count, before := len(f.scopes), ""
	nothing := strings.Repeat("nil, ", count)
	// Configs get names first, since a call or a literal gives another each time.
	isUnnamed := func(text string) bool { return !token.IsIdentifier(text) }
	if len(results) < len(fields(f.Type.Results)) || f.hasError && slices.ContainsFunc(results[:count], isUnnamed) {
		names := xslices.Map(f.scopes, func(each scope) string { return s.freeName(each.String() + "Config") })
		switch {
		case len(results) > count:
			before = strings.Join(names, ", ") + " := " + strings.Join(results[:count], ", ") + "\n"
			results = slices.Concat(names, results[count:])
		case f.hasError:
			before = fmt.Sprintf("%s, err := %s\nif err != nil {\n\treturn %serr\n}\n",
				strings.Join(names, ", "), results[0], nothing)
			results = slices.Concat(names, []string{"nil"})
		default:
			before, results = strings.Join(names, ", ")+" := "+results[0]+"\n", names
		}
	}
	configs := strings.Join(results[:count], ", ")
	switch {
	case !f.hasError:
		configs = strings.Join(xslices.Map(results, func(config string) string {
			return fmt.Sprintf("%s.MustApplyLock(%s, %s)", adapter, lock, config)
		}), ", ")
	case results[count] == "err":
		before += "if err != nil {\n\treturn " + nothing + "err\n}\n"
	case results[count] != "nil":
		before += fmt.Sprintf("if err := %s; err != nil {\n\treturn %serr\n}\n", results[count], nothing)
	}
	if f.hasError {
		configs += fmt.Sprintf(", %s.ApplyLock(%s, %s)", adapter, lock, configs)
	}
	s.replace(statement, strings.TrimLeft(s.indented(before+"return "+configs, statement), " \t"))
}
