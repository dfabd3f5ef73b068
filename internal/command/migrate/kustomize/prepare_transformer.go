package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// transformer is the config of one that kustomize has built in.
type transformer struct {
	APIVersion   string                   `json:"apiVersion"`
	Kind         string                   `json:"kind"`
	Target       *types.Selector          `json:"target,omitempty"`
	Path         string                   `json:"path,omitempty"`
	Patch        string                   `json:"patch,omitempty"`
	JSONOp       string                   `json:"jsonOp,omitempty"`
	Replacements []types.ReplacementField `json:"replacements,omitempty"`
}

func (t transformer) config() *jsontree.Node {
	t.APIVersion = "builtin"
	config, _ := jsontree.Marshal(t) // it has only strings, numbers and booleans
	return config
}

// transformers returns patchesJson6902, replacements and transformers, in that order, all as inline configs.
//
//nolint:staticcheck // users' kustomizations have the deprecated fields
func (b *builder) transformers(folder string, layers []layer) (texts []string, err error) {
	var configs []*jsontree.Node
	add := func(l layer, at stage, own ...*jsontree.Node) {
		configs = append(append(configs, b.trace.transformerMarks(l.overlay, at)...), own...)
	}
	for _, l := range layers {
		for i, p := range l.PatchesJson6902 {
			t := transformer{Kind: "PatchJson6902Transformer", Target: p.Target, Path: p.Path, JSONOp: p.Patch}
			add(l, stage{inJSONPatches, i}, t.config())
		}
	}
	own := layers[0]
	for i := range own.Replacements {
		t := transformer{Kind: "ReplacementTransformer", Replacements: own.Replacements[i : i+1]}
		add(own, stage{inReplacements, i}, t.config())
	}
	for _, inline := range []bool{true, false} { // as kustomize does
		for i, entry := range own.Transformers {
			if strings.ContainsAny(entry, "\n{") != inline {
				continue
			}
			found, err := b.configsIn(folder, entry, inline, 0)
			if err != nil {
				return nil, err
			}
			add(own, stage{inTransformers, i}, found...)
		}
	}
	if b.trace != nil && folder == b.folder {
		configs = append(configs, showLocalConfigs())
	}
	for i, config := range configs {
		if err := checkConfig(config); err != nil {
			return nil, err
		}
		config.Block("metadata").Set("name", jsontree.NewString(fmt.Sprint("transformer-", i)))
		texts = append(texts, config.String())
	}
	return texts, nil
}

// configsIn reads an entry of transformers: a text, a file, or a folder whose kustomization only lists others.
func (b *builder) configsIn(folder, entry string, inline bool, depth int) (configs []*jsontree.Node, err error) {
	const mostDepth = 10
	content, path := []byte(entry), within(folder, entry)
	inner := fileIn(path)
	if inner != "" {
		path = inner
	}
	if !inline {
		if content, err = b.read(path); err != nil {
			return nil, err
		}
	}
	documents, err := parse(shown(path), content, 0, nil)
	for _, d := range documents {
		if inner == "" {
			configs = append(configs, d.Node)
			continue
		}
		var k struct {
			types.TypeMeta
			Resources []string
		}
		decoder := json.NewDecoder(strings.NewReader(d.String()))
		if decoder.DisallowUnknownFields(); decoder.Decode(&k) != nil || depth > mostDepth {
			return nil, fmt.Errorf("%s changes its transformers", inner)
		}
		for _, resource := range k.Resources {
			found, err := b.configsIn(filepath.Dir(inner), resource, false, depth+1)
			if err != nil {
				return nil, err
			}
			configs = append(configs, found...)
		}
	}
	return configs, err
}

var webAddress = regexp.MustCompile(`(?i)^https?:`)

// checkConfig refuses a plugin, and any value that kustomize might download.
func checkConfig(config *jsontree.Node) (err error) {
	if config.Get("apiVersion").Text() != "builtin" || !strings.HasSuffix(config.Get("kind").Text(), "Transformer") {
		return errors.New("it has a plugin")
	}
	fieldpath.Path{}.Walk(config, func(path fieldpath.Path, value *jsontree.Node) bool {
		if webAddress.MatchString(value.Text()) {
			err = errors.New("a transformer of it names a URL")
		}
		return !slices.Contains([]string{"annotations", "labels", "sourceValue"}, path[len(path)-1].Name)
	})
	return err
}
