package helm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/file/rewrite"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// version is an apiVersion that templates take from a value, a variable or a named template. It changes there,
// so all that may take it from there change together.
type version struct {
	old, next string
	// values are the paths in the values that give it.
	values []fieldpath.Path
	plans  []*declaration.Plan
	// isShared says that something which does not move to next may take it too.
	isShared bool
}

var valuesPath = regexp.MustCompile(`\.Values((?:\.\w+)+)`)

// resolve gives a computed apiVersion the one value that it renders with. One whose group is literal becomes
// literal, so that values which name the old version do no harm. For any other it returns what sets it.
func (c *chart) resolve(f *File, root *declaration.Node) *version {
	field := root.Named("apiVersion")[0]
	if field.Form != declaration.Computed || !c.MayDeclare(root.Text("kind")+" "+f.template.Source(field)) {
		return nil
	}
	var rendered []string
	for _, r := range c.renderer.before() {
		for _, o := range r.objects {
			if o.mayBeFrom(f) && root.MayMake(o.Node) {
				rendered = append(rendered, o.Get("apiVersion").Text())
			}
		}
	}
	if rendered = xslices.Unique(rendered); len(rendered) != 1 {
		c.versions = append(c.versions, &version{isShared: true})
		return nil
	}
	source := f.template.Source(field)
	field.Form, field.Literal = declaration.Scalar, jsontree.NewString(rendered[0])
	t, _ := root.Type()
	if strings.HasPrefix(strings.TrimLeft(source, `"'`), t.Group+"/") {
		return nil
	}
	v := xslices.Find(c.versions, func(v *version) bool { return v.old == rendered[0] })
	if v == nil {
		v = &version{old: rendered[0]}
		c.versions = append(c.versions, v)
	}
	for _, match := range valuesPath.FindAllStringSubmatch(source+c.originsOf(source), -1) {
		v.values = append(v.values, fieldpath.Of(strings.Split(match[1][1:], ".")...))
	}
	return v
}

var reference = regexp.MustCompile(`\$\w+|"[^"]+"`)

// originsOf returns the assignments and the named templates that an action refers to.
func (c *chart) originsOf(source string) (origins string) {
	for _, name := range reference.FindAllString(source, -1) {
		name = regexp.QuoteMeta(name)
		origin := regexp.MustCompile(name + `\s*:?=[^}]*|define\s+` + name + `(?s:.*?)\bend\b`)
		for _, f := range c.templates() {
			origins += " " + strings.Join(origin.FindAllString(f.old, -1), " ")
		}
	}
	return origins
}

// take leaves a plan's apiVersion as it is written.
func (v *version) take(plan *declaration.Plan) {
	if v == nil {
		return
	}
	u := plan.Resources[plan.Root]
	if !u.IsBehind() {
		v.isShared = true
		return
	}
	next := u.To.Group + "/" + u.To.Version
	v.isShared, v.next, v.plans = v.isShared || v.next != "" && v.next != next, next, append(v.plans, plan)
	field := plan.Root.Named("apiVersion")[0]
	if !plan.IsRefused() {
		plan.Edits = slices.DeleteFunc(plan.Edits, func(e declaration.Edit) bool { return e.Node == field })
	}
}

func (v *version) keepTogether() {
	if !v.isShared && !slices.ContainsFunc(v.plans, (*declaration.Plan).IsRefused) {
		return
	}
	for _, plan := range slices.DeleteFunc(slices.Clone(v.plans), (*declaration.Plan).IsRefused) {
		plan.Refuse(plan.Root.Named("apiVersion")[0], "its apiVersion is computed, and what stays may use the same; "+
			"write %s here, and run migrate again", v.old)
	}
}

var (
	literalLookup  = regexp.MustCompile(`\blookup\s+"$`)
	computedLookup = regexp.MustCompile(`\{\{(?:[^}/]*[\s(])?lookup\s+[$.(]`)
)

// noteShared takes each version as shared if something may use any.
func (c *chart) noteShared() {
	looksUp := func(f *File) bool { return computedLookup.MatchString(f.old) }
	isUnknown := slices.ContainsFunc(c.versions, func(v *version) bool { return v.old == "" }) ||
		c.versions != nil && slices.ContainsFunc(c.files, looksUp)
	for _, v := range c.versions {
		v.isShared = v.isShared || isUnknown
	}
}

func (c *chart) setVersion(v *version) {
	if len(v.plans) == 0 || v.plans[0].IsRefused() {
		return
	}
	inTemplate := regexp.MustCompile(`(?:\{\{[^}]*"|define\s+"[^"]+"\s*-?\}\}\s*"?)` + regexp.QuoteMeta(v.old) + `\b`)
	replace := func(match string) string {
		before := strings.TrimSuffix(match, v.old)
		if literalLookup.MatchString(before) { // what reads its result expects the old version
			return match
		}
		return before + v.next
	}
	for _, f := range c.files {
		switch {
		case f.template != nil:
			f.Text = inTemplate.ReplaceAllStringFunc(f.Text, replace)
		case !isTemplate(f.name) && c.MayChange(f.Path):
			f.setValues(v)
		}
	}
}

// setValues leaves a file that it cannot edit, and the proof then fails.
func (f *File) setValues(v *version) {
	text, _ := rewrite.Decode(f.name, []byte(f.Text)) // it is text already
	documents, _ := text.Documents()
	if len(documents) != 1 {
		return
	}
	d := documents[0]
	want := d.Value.Clone()
	for _, path := range v.values {
		if path.In(want).Text() != v.old {
			continue
		}
		path[:len(path)-1].In(want).Set(path[len(path)-1].Name, jsontree.NewString(v.next))
		warning := finding.PossibleMention.At(finding.Place{Line: d.Line(path)}, path.String()+" is now "+
			strconv.Quote(v.next), "change it in any values file elsewhere that sets it").AsWarning()
		if f.name == "values.yaml" && !slices.Contains(f.Found, warning) {
			f.Found = append(f.Found, warning)
		}
	}
	if next, err := d.Rewrite(want, nil); err == nil && !jsontree.Equal(want, d.Value) {
		f.Text = text.Replace(documents, map[*rewrite.Document][]string{d: {next}})
	}
}
