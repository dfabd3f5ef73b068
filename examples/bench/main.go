// Command bench measures convgen beside upjet in one run, and prints Markdown
// tables: its commands beside schemadiff, what linking its output costs, its
// conversions beside upjet's own chain and webhook, and a LIST on kube-apiserver.
package main

//go:generate go tool controller-gen object crd:allowDangerousTypes=true paths=./apis/... output:crd:dir=package/crds
//go:generate go tool convgen generate --apis apis --stamp

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"testing"
)

func main() {
	log.SetFlags(0)
	testing.Init()
	rounds := flag.Int("rounds", 5, "how often each case is measured; a conversion three times as often")
	parts := []string{"commands", "linking", "fallbacks", "conversions", "list"}
	only := flag.String("only", "", "one `part`: "+strings.Join(parts, ", "))
	flag.Parse()
	if *rounds < 1 || *only != "" && !slices.Contains(parts, *only) {
		log.Fatal("-rounds must be at least 1, and -only one of ", strings.Join(parts, ", "))
	}
	wanted := func(part string) bool { return *only == "" || *only == part }
	// Processes come first: Linux counts this one's peak memory into its children's.
	if wanted("commands") || wanted("linking") || wanted("fallbacks") {
		if err := benchProvider(os.Stdout, wanted, *rounds); err != nil {
			log.Fatal(err)
		}
	}
	if wanted("conversions") {
		if err := benchConversions(os.Stdout, 3**rounds); err != nil { // short rounds vary more
			log.Fatal(err)
		}
	}
	if wanted("list") {
		if err := benchList(os.Stdout, *rounds); err != nil {
			log.Fatal(err)
		}
	}
}

func benchProvider(out io.Writer, wanted func(part string) bool, rounds int) error {
	dir, err := os.MkdirTemp("", "convgen-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	p, err := unpackProvider(dir)
	if reason, ok := errors.AsType[skipped](err); ok {
		fmt.Fprintf(out, "Commands, linking and fallbacks are skipped: %s.\n\n", reason)
		return nil
	}
	if err == nil && wanted("commands") {
		err = p.benchCommands(out, rounds)
	}
	if err == nil && wanted("linking") {
		err = p.benchLinking(out, rounds)
	}
	if err == nil && wanted("fallbacks") {
		err = p.countFallbacks(out)
	}
	return err
}
