package main

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// printTable writes Markdown. The first row is the head.
func printTable(out io.Writer, rows [][]string) {
	for i, row := range rows {
		fmt.Fprintf(out, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintln(out, strings.Repeat("|---", len(row))+"|")
		}
	}
	fmt.Fprintln(out)
}

// figure keeps two or three digits.
func figure(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.1f", value)
}

func duration(d time.Duration) string {
	switch {
	case d >= time.Second:
		return figure(d.Seconds()) + " s"
	case d >= time.Millisecond:
		return figure(d.Seconds()*1e3) + " ms"
	}
	return figure(d.Seconds()*1e6) + " µs"
}

func mebibytes(bytes int64) string {
	return figure(float64(bytes)/(1<<20)) + " MiB"
}

func ratio[T ~int64](a, b T) float64 { return float64(a) / float64(b) }

// judged marks a figure that is on the wrong side of its target.
func judged(text string, met bool) string {
	if met {
		return text
	}
	return text + " **missed**"
}

func atLeast(value, target float64) string { return judged(figure(value), value >= target) }

func atMost(value, target float64) string {
	return judged(figure(value), target == 0 || value <= target)
}
