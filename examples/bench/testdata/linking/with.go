//go:build with

package main

import (
	"fmt"
	"strings"

	ctrl "sigs.k8s.io/controller-runtime"

	"example.org/provider/conversions"
)

func register(manager ctrl.Manager) error {
	return conversions.Register(manager)
}

func convertEveryKind() error {
	converter := conversions.Converter()
	for _, name := range converter.Kinds() {
		kind, group, _ := strings.Cut(name, ".")
		plan, err := converter.Plan(group, kind)
		if err != nil {
			return err
		}
		object := fmt.Appendf(nil, `{"apiVersion":"%s/%s","kind":%q}`, group, plan.Versions[0].Name, kind)
		if _, err := converter.Convert(object, plan.Versions[len(plan.Versions)-1].Name); err != nil {
			return err
		}
	}
	return nil
}
