package declared

import (
	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/pkg/migration"
)

// Kind is the provider's answer for a kind's newest version, which it reconciles.
type Kind struct {
	*resource.API
	// Schema is that of the newest version.
	Schema *schema.Node
	// Leaves are all those of forProvider.
	Leaves []immutability.Leaf
	Layers immutability.Layers
	MayReplace
}

// Resolve works out a kind. With useStamp, its CRD's stamp stands in for a file that does not name it.
func (f *Fields) Resolve(kind *migration.Kind, useStamp bool) (*Kind, error) {
	definition, err := kind.Definition()
	if err != nil {
		return nil, err
	}
	var at document.Position
	at.File, at.Line = kind.Source()
	api, err := resource.New(kind).API()
	if err != nil {
		return nil, at.Errorf("%s: %w", kind.CRDName(), err)
	}
	k := &Kind{API: api, Schema: api.Schemas[api.Newest()]}
	var stamped []*config.Immutable
	if useStamp && about(f.file, kind.Name()) == nil {
		stamped, err = readStamps(at, definition.Annotations)
		if err != nil {
			return nil, err
		}
	}
	for _, said := range stamped {
		k.Layers = append(k.Layers, immutability.Layer{Add: setOf(said.Add), Exempt: setOf(said.Exempt)})
	}
	parameters := k.Schema.At(immutability.ForProvider)
	layer, _ := f.Of(kind.Name(), parameters)
	k.Layers, k.Leaves = append(k.Layers, layer), immutability.Leaves(parameters)
	k.MayReplace = f.MayReplace(kind.Name(), parameters, stamped...)
	return k, nil
}

func readStamps(at document.Position, annotations map[string]string) (said []*config.Immutable, err error) {
	rules, err := config.ParseStamp(at, annotations[config.StampKey])
	if err != nil {
		return nil, err
	}
	for _, entry := range withImmutable(rules) {
		said = append(said, entry.Immutable)
	}
	if text := annotations[config.MayReplaceKey]; text != "" {
		mayReplace, err := config.ParseMayReplace(at, text)
		if err != nil {
			return nil, err
		}
		said = append(said, &config.Immutable{MayReplace: mayReplace})
	}
	return said, nil
}

// Paths lists the leaves that force a replacement.
func (k *Kind) Paths() []string {
	return xslices.Map(k.Layers.Select(k.Leaves), func(leaf immutability.Leaf) string { return leaf.Path.String() })
}

func setOf(paths []config.Path) immutability.Set {
	return immutability.SetOf(xslices.Map(paths, func(path config.Path) string { return path.Text })...)
}
