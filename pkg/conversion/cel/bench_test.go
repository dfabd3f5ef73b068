package cel

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkEval(b *testing.B) {
	for _, text := range []string{
		"!self.on",
		"self.host + ':' + string(self.port)",
		"{true: 'On', false: 'Off'}[self.on]",
		"self.rules.map(r, {'p': r.port, 'on': true})",
		"self.tags.transformList(k, v, {'key': k, 'value': v})",
	} {
		e, self := compiled(b, text, blockType), tree(b, block)
		b.Run(text, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := e.Eval(self, new(uint64)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// The time for each item must not grow with the list.
func BenchmarkLongList(b *testing.B) {
	e := compiled(b, "self.map(n, n + 1)", `["int"]`)
	for _, count := range []int{500, 5000, 50000} {
		self := tree(b, "["+strings.Repeat("1,", count-1)+"1]")
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := e.Eval(self, new(uint64)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/item")
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		compiled(b, "self.host + ':' + string(self.port)", blockType)
	}
}
