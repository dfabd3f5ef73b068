package kustomize

import (
	"fmt"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// The fields that a trace gives an object. They are outside metadata, which patches often replace parts of.
const fileMark, sourceMark, patchMark = "convgenFile", "convgenSource", "convgenPatch"

// trace has kustomize say which patches take an object. Before each patch it puts
// one that selects the same objects, but in any version, and only leaves a mark.
type trace struct {
	// resources are the real paths that kustomizations name as such.
	resources map[string]bool
	stages    map[*overlay]map[stage][]*Patch
	// patches are in the order of their marks' numbers.
	patches   []*Patch
	deletions int
}

func newTrace() *trace {
	return &trace{resources: map[string]bool{}, stages: map[*overlay]map[stage][]*Patch{}}
}

// withSources gives each object of a file that file's name, and a copy of itself.
func (t *trace) withSources(file string, content []byte) ([]byte, error) {
	if !t.resources[file] {
		return content, nil
	}
	documents, err := document.Parse(shown(file), content)
	var out []byte
	for _, d := range document.Objects(documents) {
		object := d.Value()
		object.Set(sourceMark, jsontree.NewString(object.String()))
		object.Set(fileMark, jsontree.NewString(file))
		out = fmt.Appendf(out, "%s\n---\n", document.EscapeForYAML(object.String()))
	}
	return out, err
}

// at returns the patches that an item of a kustomization brings. A nil trace has none.
func (t *trace) at(o *overlay, s stage) []*Patch {
	if t == nil {
		return nil
	}
	if t.stages[o] == nil {
		t.stages[o] = map[stage][]*Patch{}
		for _, p := range o.patches {
			t.stages[o][p.stage] = append(t.stages[o][p.stage], p)
		}
	}
	return t.stages[o][s]
}

// newMark returns the field that a patch's objects get, and the selector for those.
func (t *trace) newMark(p *Patch) (string, *types.Selector) {
	t.patches = append(t.patches, p)
	selects := p.target.typed()
	selects.Version = ""
	return patchMark + strconv.Itoa(len(t.patches)-1), selects
}

func adding(field, value string) string {
	return fmt.Sprintf(`[{"op": "add", "path": "/%s", "value": %q}]`, field, value)
}

func (t *trace) patchMarks(o *overlay, s stage) (marks []types.Patch) {
	for _, p := range t.at(o, s) {
		field, selects := t.newMark(p)
		marks = append(marks, types.Patch{Target: selects, Patch: adding(field, "x")})
	}
	return marks
}

func (t *trace) transformerMarks(o *overlay, s stage) (marks []*jsontree.Node) {
	for _, p := range t.at(o, s) {
		if p.form == aFieldSpec || p.form == aVariable {
			continue
		}
		field, selects := t.newMark(p)
		mark := transformer{Kind: "PatchTransformer", Target: selects, Patch: adding(field, "x")}
		if p.form != aBody {
			target := &types.TargetSelector{
				Select: selects, FieldPaths: []string{field}, Options: &types.FieldOptions{Create: true},
			}
			for _, reject := range p.rejects {
				target.Reject = append(target.Reject, reject.typed())
			}
			replacement := types.Replacement{SourceValue: new("x"), Targets: []*types.TargetSelector{target}}
			mark = transformer{
				Kind: "ReplacementTransformer", Replacements: []types.ReplacementField{{Replacement: replacement}},
			}
		}
		marks = append(marks, mark.config())
	}
	return marks
}

// deletion stands for a patch that deletes its objects. They keep their marks, under a kind that no other patch names.
func (t *trace) deletion() string {
	t.deletions++
	return adding("kind", fmt.Sprint("Deleted", t.deletions))
}

// showLocalConfigs keeps the objects that kustomize would leave out in the end, since patches take those too.
func showLocalConfigs() *jsontree.Node {
	const key = konfig.IgnoredByKustomizeAnnotation
	return transformer{
		Kind: "PatchTransformer", Target: &types.Selector{AnnotationSelector: key},
		Patch: fmt.Sprintf(`[{"op": "remove", "path": "/metadata/annotations/%s"}]`, escape(key)),
	}.config()
}

// marksOf returns the patches that have left their marks on an object.
func (t *trace) marksOf(object *jsontree.Node) map[*Patch]bool {
	marked := map[*Patch]bool{}
	for name := range object.Members() {
		digits, isMark := strings.CutPrefix(name, patchMark)
		if number, err := strconv.ParseUint(digits, 10, 31); isMark && err == nil && int(number) < len(t.patches) {
			marked[t.patches[number]] = true
		}
	}
	return marked
}
