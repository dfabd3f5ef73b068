package initialize

import (
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/command/generate"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/model/finding"
	providerfiles "github.com/convgen/convgen/packaging/provider"
	"github.com/convgen/convgen/pkg/migration"
)

// addConversions writes the package without plans, so that main builds. Until generate fills it, all kinds go to
// upjet's conversions, as they did.
func (p *provider) addConversions(steps *pipeline) {
	pkg := p.load(conversionsFolder)
	isGenerated := slices.ContainsFunc(pkg.files, (*source).isGenerated) && pkg.declares("Converter")
	if isGenerated || steps.runs("generate") && steps.mentions(`--out[ =]`) {
		return
	}
	if len(pkg.files) > 0 && !steps.runs("generate") {
		p.byHand(pkg.files[0].placeAt(0), "convgen generates the package "+conversionsFolder, "move this one elsewhere")
		return
	}
	options := generate.Options{Out: conversionsFolder, HeaderFile: steps.header}
	files, err := generate.Render(&migration.Project{}, options)
	p.errs = append(p.errs, err)
	for name, content := range files {
		if content != nil && !strings.HasSuffix(name, "_test.go") {
			p.create(filepath.ToSlash(name), string(content))
		}
	}
}

var workflowGenerate = regexp.MustCompile(`tool convgen generate .* --verify`)

// addWorkflow leaves out a provider that is only a folder of its module, whose paths the workflow would not have.
func (p *provider) addWorkflow(steps *pipeline) {
	const folder = ".github/workflows"
	names, _ := filepath.Glob(folder + "/*.y*ml") // the pattern is sound
	if path.Dir(p.module.source.path) != "." || slices.ContainsFunc(names, func(name string) bool {
		content, _ := os.ReadFile(name)
		return strings.Contains(string(content), "convgen ")
	}) {
		return
	}
	workflow := strings.ReplaceAll(providerfiles.Workflow, "\r\n", "\n")
	workflow = workflowGenerate.ReplaceAllLiteralString(workflow, steps.generateCommand()+" --verify")
	p.create(folder+"/convgen.yml", strings.Replace(workflow, "convgen diff", "convgen diff"+steps.crdsFlag(), 1))
	if matcher := ".github/convgen-matcher.json"; !exists(matcher) {
		p.create(matcher, strings.ReplaceAll(providerfiles.Matcher, "\r\n", "\n"))
	}
}

var ignoreRule = regexp.MustCompile(`(?m)^(.+):(\d+):[^!].*\t(.+)$`)

// warnOfIgnored finds new files that a commit would lack, as under *.lock.
func (p *provider) warnOfIgnored(files fileset.Set) {
	if len(files) == 0 {
		return
	}
	names := append(slices.Sorted(maps.Keys(p.created)), immutableFile)
	// It fails if none is ignored, and without git or a repository.
	output, _ := exec.Command("git", append([]string{"check-ignore", "--verbose", "--"}, names...)...).Output()
	for _, match := range ignoreRule.FindAllStringSubmatch(string(output), -1) {
		line, _ := strconv.Atoi(match[2])
		p.warn(finding.Place{File: match[1], Line: line}, "git ignores "+match[3]+", which the provider needs",
			"add !/"+match[3]+" to .gitignore")
	}
}
