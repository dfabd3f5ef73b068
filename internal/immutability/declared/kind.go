package declared

import (
	"fmt"

	"github.com/convgen/convgen/internal/config"
	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/document"
	"github.com/convgen/convgen/internal/immutability"
	"github.com/convgen/convgen/internal/schema"
	"github.com/convgen/convgen/pkg/migration"
)

// Kind is the provider's answer for a kind's newest version, which it reconciles.
type Kind struct {
	Version string
	Schema  *schema.Node
	// Leaves are all those of forProvider.
	Leaves []immutability.Leaf
	Layers immutability.Layers
}

// Resolve works out a kind. With useStamp, its CRD's stamp stands in for a file that does not name it.
func (f *Fields) Resolve(kind *migration.Kind, useStamp bool) (*Kind, error) {
	definition, err := kind.Definition()
	if err != nil {
		return nil, err
	}
	var at document.Position
	at.File, at.Line = kind.Source()
	versions := kind.Versions()
	k := &Kind{Version: versions[len(versions)-1]}
	if k.Schema, err = schema.FromVersion(crd.Version(definition, k.Version)); err != nil {
		return nil, at.Errorf("%s: %w", kind.CRDName(), err)
	}
	if stamp := definition.Annotations[config.StampKey]; stamp != "" && useStamp && !names(f.file, kind.Name()) {
		stamped, err := config.Parse(fmt.Sprintf("%s: annotation %s", at, config.StampKey), []byte(stamp))
		if err != nil {
			return nil, fmt.Errorf("%w\n%s: a later convgen may have stamped these rules; upgrade it, or run generate --stamp again", err, at)
		}
		for _, entry := range withImmutable(stamped) {
			k.Layers = append(k.Layers, immutability.Layer{Add: setOf(entry.Immutable.Add), Exempt: setOf(entry.Immutable.Exempt)})
		}
	}
	parameters := k.Schema.At(immutability.ForProvider)
	layer, _ := f.Of(kind.Name(), parameters)
	k.Layers, k.Leaves = append(k.Layers, layer), immutability.Leaves(parameters)
	return k, nil
}

// Paths lists the leaves that force a replacement.
func (k *Kind) Paths() (paths []string) {
	for _, leaf := range k.Layers.Select(k.Leaves) {
		paths = append(paths, leaf.Path.String())
	}
	return paths
}

func setOf(paths []config.Path) immutability.Set {
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i] = path.Text
	}
	return immutability.SetOf(texts...)
}
