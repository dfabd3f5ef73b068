package mention

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// chart is what a Helm chart's templates may take an apiVersion from.
type chart struct {
	// values are the strings with a group or a version, from every values file.
	values  []value
	defines map[string][]piece
	// kinds are those that its templates have as words.
	kinds []string
}

type value struct {
	path string
	piece
}

// charts are read on first use.
type charts struct {
	sync.Mutex
	byFolder map[string]*chart
}

func isChart(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "Chart.yaml"))
	return err == nil
}

// ChartOf returns the folder of the chart that renders a file, or "".
func ChartOf(file string) string {
	for folder := filepath.Dir(document.RealPath(file)); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == "templates" && isChart(filepath.Dir(folder)) {
			return filepath.Dir(folder)
		}
	}
	return ""
}

// chartOf returns the chart of a template or a values file. It is empty for any other.
func (c *Catalog) chartOf(file string) *chart {
	folder := ChartOf(file)
	if folder == "" && isChart(filepath.Dir(file)) {
		folder = document.RealPath(filepath.Dir(file))
	}
	if folder == "" {
		return &chart{}
	}
	c.charts.Lock()
	defer c.charts.Unlock()
	if c.charts.byFolder[folder] == nil {
		c.charts.byFolder[folder] = c.readChart(folder)
	}
	return c.charts.byFolder[folder]
}

var define = regexp.MustCompile(`\{\{-?\s*define\s+("[^"]+")\s*-?\}\}`)

func (c *Catalog) readChart(folder string) *chart {
	ch := &chart{defines: map[string][]piece{}}
	// A file that cannot be read leaves a version unknown, which is a finding.
	files, _, _ := document.Walk([]string{folder}, func(path string, isFolder bool) bool {
		name := filepath.Base(path)
		return !strings.HasPrefix(name, ".") && (!isFolder || !isChart(path) && name != "crds")
	})
	for _, file := range files {
		name, _ := filepath.Rel(folder, file)
		if !document.IsWithin(name, "templates") {
			ch.addValues(file, name, nil)
			continue
		}
		content, _ := document.ReadFile(file)
		lines := LanguageOf(file).lines(string(content))
		ch.kinds = append(ch.kinds, c.kindsIn(lines)...)
		text := strings.Join(lines, "\n")
		bodies := define.Split(text, -1)
		for i, match := range define.FindAllStringSubmatch(text, -1) {
			ch.defines[match[1]] = append(ch.defines[match[1]], piece{bodies[i+1], name})
		}
	}
	if parent := filepath.Dir(filepath.Dir(folder)); isChart(parent) { // it may set a subchart's values
		files, _ := filepath.Glob(filepath.Join(parent, "*"))
		for _, file := range files {
			ch.addValues(file, filepath.Join("..", "..", filepath.Base(file)), []string{filepath.Base(folder)})
		}
	}
	ch.kinds = xslices.SortedSet(ch.kinds)
	return ch
}

// addValues also takes those under a key, which then is no part of their paths.
func (ch *chart) addValues(file, name string, under []string) {
	if !document.IsManifestName(file) || slices.Contains([]string{"Chart.yaml", "values.schema.json"}, name) {
		return
	}
	documents, _ := document.Load(file)
	for _, d := range documents {
		if d.Value().Get("apiVersion") != nil && d.Value().Get("metadata") != nil {
			continue // a manifest
		}
		fieldpath.Path{}.Walk(d.Value(), func(path fieldpath.Path, v *jsontree.Node) bool {
			text := v.Text()
			if !strings.Contains(text, "\n") && (versionText.MatchString(text) || groupText.MatchString(text)) {
				at := "." + path.String()
				for _, key := range under {
					at = strings.TrimPrefix(at, "."+key)
				}
				ch.values = append(ch.values, value{at, piece{strings.Clone(text), name}})
			}
			const deepest = 20
			return len(path) < deepest
		})
	}
}

// lookUp returns a named template's text, or a value's. Inside range or with, any with that key may be meant.
func (ch *chart) lookUp(name string) (pieces []piece) {
	_, path, isWhole := strings.Cut(name, ".Values")
	key := name[max(strings.LastIndex(name, "."), 0):]
	if strings.HasPrefix(name, `"`) { // as index and dig have it
		key = "." + strings.Trim(name, `"`)
	}
	for _, v := range ch.values {
		if isWhole && v.path == path || !isWhole && key[0] == '.' && strings.HasSuffix(v.path, key) {
			pieces = append(pieces, v.piece)
		}
	}
	return append(pieces, ch.defines[name]...)
}
