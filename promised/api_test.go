package promised

import (
	"fmt"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/convgen/convgen/internal/testkit"
)

const module = "github.com/convgen/convgen/"

func TestExportedAPI(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, module+"pkg/...")
	testkit.Must(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.FailNow()
	}
	var lines []string
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			for _, line := range describe(p.Types.Scope().Lookup(name)) {
				if strings.Contains(line, module+"internal/") {
					t.Errorf("no user can name this type: %s", line)
				}
				lines = append(lines, strings.TrimPrefix(p.PkgPath, module)+": "+strings.ReplaceAll(line, module, ""))
			}
		}
	}
	testkit.Promised(t, "api.txt", lines)
}

// describe returns a line for each thing that a program could depend on.
func describe(object types.Object) (lines []string) {
	if !object.Exported() {
		return nil
	}
	local := types.RelativeTo(object.Pkg())
	if constant, ok := object.(*types.Const); ok {
		return []string{types.ObjectString(object, local) + " = " + constant.Val().ExactString()}
	}
	named, ok := object.Type().(*types.Named)
	if _, isType := object.(*types.TypeName); !isType || !ok {
		return []string{types.ObjectString(object, local)}
	}
	if fields, isStruct := named.Underlying().(*types.Struct); isStruct {
		lines = append(lines, "type "+types.TypeString(named, local)+" struct")
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("field %s.%s %s %s", object.Name(), field.Name(), types.TypeString(field.Type(), local), fields.Tag(i))))
			}
		}
	} else {
		lines = append(lines, types.ObjectString(object, local))
	}
	for method := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, types.ObjectString(method.Obj(), local))
		}
	}
	return lines
}
