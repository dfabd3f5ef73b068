//go:build cel

package main

// Generated code has this import where a plan has a cel rule.
import _ "github.com/convgen/convgen/pkg/conversion/cel"
