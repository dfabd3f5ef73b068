package initialize

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
)

const readerPackage = convgenModule + "/pkg/immutable/terraform"

const immutableSource = `// Command immutable lists the fields that force a replacement. Run it in the provider's root.
package main

import (
	"context"
	"log"

%s
%s)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	cluster, namespaced, err := configs(ctx)
	if err != nil {
		return err
	}
	found, err := terraform.Find(ctx, cluster, namespaced)
	if err != nil {
		return err
	}
	return found.Write("` + immutableFile + `")
}

// configs are those of the running provider. The generator's may hold only Terraform's JSON schema.
func configs(%s context.Context) (cluster, namespaced *ujconfig.Provider, err error) {
%s	return cluster, namespaced, nil
}
`

// addImmutableCommand runs it just before the generator. It links the same packages, which later may not compile.
func (p *provider) addImmutableCommand(steps *pipeline, configs []*configFunction, mains []*mainFunction) {
	if !steps.mentions(immutableFolder + `\b`) {
		steps.addBefore(steps.upjet, "The fields that force a replacement in the Terraform provider as it is today.",
			steps.goCommand("run ./"+immutableFolder))
	}
	if p.load(immutableFolder).uses(named(readerPackage, "Find", "Read")) {
		return
	}
	const remedy = "write " + immutableFolder + " as docs/init.md#by-hand shows"
	if len(mains) == 0 {
		p.byHand(configs[0].file.place(configs[0]), "init finds no call of this in the provider's main", remedy)
		return
	}
	main := mains[max(0, slices.IndexFunc(mains, func(m *mainFunction) bool { return !m.file.isTemplate() }))]
	code := &excerpt{declared: map[string]string{}, imports: map[string]string{
		"context": "context", "log": "log", "terraform": readerPackage, "ujconfig": upjetModule + "/pkg/config",
	}}
	for _, f := range configs {
		// One that main does not call has the parameters of the first, or scopeConfigs has refused it.
		running := configs[0].callsIn(main.function)[0]
		if calls := f.callsIn(main.function); calls != nil {
			running = calls[0]
		}
		if !code.addConfig(f, running) {
			p.byHand(main.file.place(running), "init cannot repeat this call's arguments in another program", remedy)
			return
		}
	}
	p.create(immutableFolder+"/main.go", formatted(steps.generator.files[0].licence()+p.immutableProgram(code)))
}

var usesContext = regexp.MustCompile(`\bctx\b`)

func (p *provider) immutableProgram(code *excerpt) string {
	var foreign, own string
	for _, name := range slices.Sorted(maps.Keys(code.imports)) {
		imported := code.imports[name]
		spec := importSpec(name, imported) + "\n"
		if p.isOwn(imported) {
			own += spec
		} else if name != "context" && name != "log" {
			foreign += spec
		}
	}
	ctx := "_"
	if usesContext.MatchString(code.lines) {
		ctx = "ctx"
	}
	return fmt.Sprintf(immutableSource, foreign, own, ctx, code.lines)
}
