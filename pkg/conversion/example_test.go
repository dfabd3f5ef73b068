package conversion_test

import (
	"fmt"
	"strings"

	"github.com/convgen/convgen/pkg/conversion"
)

// diskPlan is small enough to write out. A provider gets its converter from the
// generated package, and a tool from package migration.
func diskPlan(steps ...conversion.Step) *conversion.Plan {
	return &conversion.Plan{
		Format: conversion.PlanFormat, Group: "example.org", Kind: "Disk",
		Versions: []conversion.Version{
			{Name: "v1", Types: []byte(`{"spec": {"size": "str", "tier": "str"}}`)},
			{Name: "v2", Types: []byte(`{"spec": {"size": "int", "fast": "bool"}}`)},
		},
		Hops: []conversion.Hop{{From: "v1", To: "v2", Steps: append([]conversion.Step{
			{Cast: &conversion.Cast{Path: "spec.size"}},
			{Stash: &conversion.Stash{Path: "spec.tier", Old: true}},
			{Stash: &conversion.Stash{Path: "spec.fast", New: true}},
		}, steps...)}},
	}
}

const disk = `{"apiVersion":"example.org/v1","kind":"Disk","spec":{"size":"10","tier":"ssd"}}`

func Example() {
	converter := conversion.New(diskPlan())
	up, err := converter.Convert([]byte(disk), "v2")
	fmt.Println(string(up), err)

	edited := strings.Replace(string(up), `"size":10`, `"size":20`, 1)
	down, err := converter.Convert([]byte(edited), "v1")
	fmt.Println(string(down), err)
	// Output:
	// {"apiVersion":"example.org/v2","kind":"Disk","spec":{"size":10},"metadata":{"annotations":{"convgen.dev/preserved":"{\"v\":1,\"v1>v2\":{\"saved\":{\"spec.tier\":\"ssd\"}}}"}}} <nil>
	// {"apiVersion":"example.org/v1","kind":"Disk","spec":{"size":"20","tier":"ssd"}} <nil>
}

func ExampleNewHook() {
	type v1 struct {
		Spec struct {
			Tier string `json:"tier,omitempty"`
		} `json:"spec"`
	}
	type v2 struct {
		Spec struct {
			Fast bool `json:"fast,omitempty"`
		} `json:"spec"`
	}
	speed := conversion.NewHook("Disk.example.org", "speed",
		func(old *v1, result *v2) error {
			result.Spec.Fast = old.Spec.Tier == "ssd"
			return nil
		},
		func(current *v2, result *v1) error {
			// The tier is back from the annotation, so it changes only if fast was edited.
			if current.Spec.Fast != (result.Spec.Tier == "ssd") {
				result.Spec.Tier = map[bool]string{true: "ssd", false: "hdd"}[current.Spec.Fast]
			}
			return nil
		})

	up, err := conversion.New(diskPlan(conversion.Step{Hook: "speed"})).Convert([]byte(disk), "v2", conversion.WithHooks(speed))
	fmt.Println(strings.Contains(string(up), `"spec":{"size":10,"fast":true}`), err)
	// Output: true <nil>
}
