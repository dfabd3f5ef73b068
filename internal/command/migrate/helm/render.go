package helm

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/bounded"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	timeLimit  = 30 * time.Second
	mostOutput = 64 << 20
)

// renderer runs helm on a copy of a chart, which it makes on first use.
type renderer struct {
	*chart
	scratch string
	// old are the renderings of the chart as it is, once they are made. problem says why one is missing.
	old     []rendering
	problem error
	isDone  bool
}

// rendering is what a chart gives with some values files, beside its own.
type rendering struct {
	values []string
	// without are the templates that it leaves out, since they or others like them fail.
	without []*File
	objects []object
}

type object struct {
	*jsontree.Node
	// source is its template's path in the chart.
	source string
}

// mayBeFrom allows for named templates, and for a subchart's name in the place of its folder.
func (o object) mayBeFrom(f *File) bool {
	return o.source == f.name || len(f.template.Defines) > 0 ||
		strings.HasPrefix(f.name, "charts/") && path.Base(o.source) == path.Base(f.name)
}

// before returns the renderings that give anything.
func (r *renderer) before() []rendering {
	if r.isDone {
		return r.old
	}
	r.isDone = true
	if _, err := exec.LookPath("helm"); err != nil {
		r.problem = errors.New("helm is not on the PATH")
		return nil
	}
	sets := r.valueSets()
	if r.problem = r.copy(); r.problem != nil {
		return nil
	}
	for _, values := range sets {
		if each := r.renderMost(values); each.objects != nil {
			r.old = append(r.old, each)
		}
	}
	return r.old
}

// renderMost leaves out the templates that cannot have a known resource if any fails, and then those that still do.
func (r *renderer) renderMost(values []string) (each rendering) {
	const mostTries = 6
	each.values = values
	for range mostTries {
		objects, err := r.render(each, false)
		if err == nil {
			each.objects = objects
			return each
		}
		if r.problem == nil && !slices.Contains(values, allEnabled) {
			r.problem = fmt.Errorf("%s, helm says: %w", describe(values), err)
		}
		count := len(each.without)
		each.without = xslices.Filter(r.files, func(f *File) bool {
			mayGo := isTemplate(f.name) && !strings.Contains(f.old, "define")
			fails := slices.Contains(each.without, f) || strings.Contains(err.Error(), f.name)
			return mayGo && (fails || !r.MayDeclare(f.old))
		})
		if len(each.without) == count {
			break
		}
	}
	return each
}

func (r *renderer) copy() (err error) {
	r.scratch, err = os.MkdirTemp("", "convgen-chart-")
	for name, path := range r.paths {
		content := r.replaced[name]
		if err == nil && content == nil {
			content, err = os.ReadFile(path)
		}
		if err == nil {
			err = r.write(name, content)
		}
	}
	return err
}

func (r *renderer) write(name string, content []byte) error {
	file := filepath.Join(r.scratch, "chart", name)
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600))
}

func (r *renderer) close() {
	if r.scratch != "" {
		_ = os.RemoveAll(r.scratch) // there is no one to tell
	}
}

func (r *renderer) render(how rendering, isNew bool) ([]object, error) {
	for _, f := range r.files {
		text := f.old
		if isNew {
			text = f.Text
		}
		if slices.Contains(how.without, f) {
			text = ""
		}
		if err := r.write(f.name, []byte(text)); err != nil {
			return nil, err
		}
	}
	none := filepath.Join(r.scratch, "none")
	cmd := bounded.Command{
		// A schema's references would be downloaded.
		Args: []string{"helm", "template", "release-name", ".", "--skip-schema-validation"},
		Env:  []string{"HELM_PLUGINS=" + none, "KUBECONFIG=" + none, "HELM_CACHE_HOME=" + none, "HELM_DEBUG=false"},
		Dir:  filepath.Join(r.scratch, "chart"), Time: timeLimit, Output: mostOutput,
	}
	for _, file := range how.values {
		cmd.Args = append(cmd.Args, `--values="`+strings.ReplaceAll(file, `"`, `""`)+`"`) // the flag is CSV
	}
	out, said, err := cmd.Run()
	switch {
	case errors.Is(err, bounded.ErrTooSlow):
		return nil, err
	case err != nil:
		_, message, _ := strings.Cut(said, "Error: ")
		message, _, _ = strings.Cut(message, "Use --debug")
		return nil, errors.New(strings.Join(strings.Fields(message+" ("+err.Error()+")"), " "))
	}
	return objectsIn(out)
}

var sourceComment = regexp.MustCompile(`(?m)^# Source: [^/]*/(.*?)\r?$`)

func objectsIn(output string) (objects []object, err error) {
	source := ""
	for _, part := range document.Split(output) {
		text := output[part.Start:part.End]
		if match := sourceComment.FindStringSubmatch(text); match != nil {
			source = match[1]
		}
		documents, err := document.Parse(source, []byte(text))
		if err != nil {
			return nil, err
		}
		for _, d := range document.Objects(documents) {
			objects = append(objects, object{d.Value(), source})
		}
	}
	return objects, nil
}
