package main

import (
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/convgen/convgen/pkg/conversion"
	"github.com/convgen/convgen/pkg/conversion/webhook"
	"github.com/convgen/convgen/pkg/migration"
)

//go:embed package/crds/bench.example.convgen.dev_clusters.yaml
var clusterCRD []byte

// The typical object has these fields in spec and in status, and five tags.
const (
	celOnAValue = `cel: {path: version, up: "'v' + self", down: "self.substring(1)"}`
	celOnABlock = `cel: {in: spec.forProvider, up: {version: "self.region + '/' + self.version"}, down: {version: "self.version.split('/')[1]"}}`
	celOnAMap   = `cel: {path: tags, up: "self.transformMap(k, v, 'v' + v)", down: "self.transformMap(k, v, v.substring(1))"}`
)

// handlerWith returns the webhook for the same kind with one more rule.
func handlerWith(rule string) (http.Handler, error) {
	dir, err := os.MkdirTemp("", "convgen-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	crd, config := filepath.Join(dir, "cluster.yaml"), filepath.Join(dir, "convgen.yaml")
	rules := fmt.Appendf(nil, "kinds: [{kind: Cluster.%s, from: v1beta1, to: v1beta2, rules: [%s]}]", group, rule)
	if err := errors.Join(os.WriteFile(crd, clusterCRD, 0o600), os.WriteFile(config, rules, 0o600)); err != nil {
		return nil, err
	}
	project, err := migration.Load(migration.Sources{CRDs: []string{crd}, Config: config})
	if err != nil {
		return nil, err
	}
	return webhook.NewHandler(conversion.New(project.Planned()[0].Plan))
}
