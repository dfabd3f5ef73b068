package helm

import (
	"bytes"
	"context"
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
}

// rendering is what a chart gives with some values files, beside its own.
type rendering struct {
	values  []string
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

func mayHaveValues(name string) bool {
	folder, _, _ := strings.Cut(name, "/")
	return document.IsManifestName(name) && !slices.Contains([]string{"Chart.yaml", "values.schema.json", "charts", "crds"}, folder)
}

// valueSets returns none, each values file of the chart and of the options, and all of the options' together.
func (c *chart) valueSets() [][]string {
	sets := [][]string{nil}
	for _, f := range c.files {
		if isTemplate(f.name) || f.name == "values.yaml" {
			continue
		}
		documents, _ := document.Parse(f.name, []byte(f.old))
		if len(documents) == 1 && documents[0].Value().Kind() == jsontree.Object &&
			(documents[0].Value().Get("kind") == nil || documents[0].Value().Get("apiVersion") == nil) {
			sets = append(sets, []string{f.name})
		}
	}
	for _, file := range c.Values {
		sets = append(sets, []string{document.RealPath(file)})
	}
	if len(c.Values) > 1 {
		sets = append(sets, xslices.Map(c.Values, document.RealPath))
	}
	return sets
}

// before returns the renderings that work.
func (r *renderer) before() []rendering {
	if r.old != nil || r.problem != nil {
		return r.old
	}
	if _, err := exec.LookPath("helm"); err != nil {
		r.problem = errors.New("helm is not on the PATH")
		return nil
	}
	if r.problem = r.copy(); r.problem != nil {
		return nil
	}
	for _, values := range r.valueSets() {
		objects, err := r.render(values, false)
		if err == nil {
			r.old = append(r.old, rendering{values, objects})
		} else if r.problem == nil {
			r.problem = fmt.Errorf("%s, helm says: %w", describe(values), err)
		}
	}
	return r.old
}

func describe(values []string) string {
	if values == nil {
		return "with the chart's values"
	}
	return "with " + strings.Join(xslices.Map(values, filepath.Base), " and ")
}

func (r *renderer) copy() (err error) {
	r.scratch, err = os.MkdirTemp("", "convgen-chart-")
	for i := 0; i < len(r.names) && err == nil; i++ {
		var content []byte
		if content, err = os.ReadFile(filepath.Join(r.folder, r.names[i])); r.names[i] == "Chart.yaml" {
			content = r.withoutDemands(content)
		}
		if err == nil {
			err = r.write(r.names[i], content)
		}
	}
	return err
}

// withoutDemands takes out of Chart.yaml what only a cluster or a download could meet.
func (r *renderer) withoutDemands(content []byte) []byte {
	documents, _ := document.Parse("", content)
	if len(documents) != 1 || documents[0].Value().Kind() != jsontree.Object {
		return content
	}
	metadata, present := documents[0].Value(), jsontree.NewArray()
	for _, dependency := range metadata.Get("dependencies").Items() {
		prefix := "charts/" + dependency.Get("name").Text()
		if slices.ContainsFunc(r.names, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
			present.Push(dependency)
		}
	}
	metadata.Set("dependencies", present)
	metadata.Set("kubeVersion", nil)
	return metadata.Append(nil)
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

func (r *renderer) render(values []string, isNew bool) ([]object, error) {
	for _, f := range r.files {
		text := f.old
		if isNew {
			text = f.Text
		}
		if err := r.write(f.name, []byte(text)); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	// A schema's references would be downloaded.
	cmd := exec.CommandContext(ctx, "helm", "template", "release-name", ".", "--skip-schema-validation")
	for _, file := range values {
		cmd.Args = append(cmd.Args, `--values="`+strings.ReplaceAll(file, `"`, `""`)+`"`) // the flag is CSV
	}
	none := filepath.Join(r.scratch, "none")
	cmd.Env = append(os.Environ(), "HELM_PLUGINS="+none, "KUBECONFIG="+none, "HELM_CACHE_HOME="+none, "HELM_DEBUG=false")
	out, said := &limitedBuffer{}, &limitedBuffer{}
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = filepath.Join(r.scratch, "chart"), out, said, time.Second
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("it takes more than %s", timeLimit)
	case err != nil:
		_, message, _ := strings.Cut(said.text.String(), "Error: ")
		message, _, _ = strings.Cut(message, "Use --debug")
		return nil, errors.New(strings.Join(strings.Fields(message+" ("+err.Error()+")"), " "))
	}
	return objectsIn(out.text.String())
}

type limitedBuffer struct{ text bytes.Buffer }

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > mostOutput {
		return 0, fmt.Errorf("it prints more than %d MiB", mostOutput>>20)
	}
	return b.text.Write(data)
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
