// Command fallbacks converts each object in a file to every other version of its kind and back,
// and prints how often a typed function ran the engine. The benchmark writes its list of functions.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/typed"
)

type share struct{ all, byEngine int }

func (s *share) add(byEngine bool) {
	s.all++
	if byEngine {
		s.byEngine++
	}
}

func (s share) print(title string) {
	fmt.Printf("| %s | %d | %d | %.1f%% |\n", title, s.all, s.byEngine, 100*float64(s.byEngine)/float64(s.all))
}

func main() {
	file, err := os.Open(os.Args[1])
	must(err)
	var examples, ofTwo, conversions share
	unfit := 0
	for decoder := json.NewDecoder(file); decoder.More(); {
		var text json.RawMessage
		must(decoder.Decode(&text))
		var kind metav1.TypeMeta
		_ = json.Unmarshal(text, &kind) // without a kind it has no function
		ways := slices.DeleteFunc(slices.Clone(functions), func(f typed.Function) bool {
			return f.From != kind.GroupVersionKind()
		})
		if len(ways) == 0 {
			continue
		}
		source := ways[0].NewSource()
		if json.Unmarshal(text, source) != nil {
			unfit++
			continue
		}
		source.(metav1.Object).SetUID("stored")
		before := conversions.byEngine
		for _, there := range ways {
			back := functions[slices.IndexFunc(functions, func(f typed.Function) bool {
				return f.From == there.To && f.To == there.From
			})]
			result := there.NewResult()
			conversions.add(runsEngine(there, source, result))
			conversions.add(runsEngine(back, result, back.NewResult()))
		}
		examples.add(conversions.byEngine > before)
		if len(ways) == 1 {
			ofTwo.add(conversions.byEngine > before)
		}
	}
	fmt.Println("| of | all | run the engine | share |\n|---|---|---|---|")
	examples.print("examples, in any of their conversions")
	ofTwo.print("those of kinds with two versions")
	conversions.print("conversions")
	fmt.Printf("\n%d more examples do not fit their version's types.\n", unfit)
}

// runsEngine passes an option that notes who applies it.
func runsEngine(function typed.Function, source, result any) (ran bool) {
	must(function.Convert(source, result, conversion.ForAPIServer(), func(*conversion.Options) {
		ran = ran || bytes.Contains(debug.Stack(), []byte("typed.ByEngine"))
	}))
	return ran
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
