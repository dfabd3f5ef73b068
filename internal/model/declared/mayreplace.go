package declared

import (
	"encoding/json"
	"slices"

	"github.com/convgen/convgen/internal/crd/schema"
	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

// count ends the path of the number of a block's items, as in Terraform's diffs.
const count = "#"

// MayReplace says where only Terraform's own diff can tell whether a change forces a
// replacement. Its paths are under forProvider. A field that the config exempts is not conditional.
type MayReplace struct {
	// Undetermined, unless "", says why any field of the kind may be conditional.
	Undetermined string

	conditional, normalized, exempt immutability.Set
}

// IsConditional reports whether only some changes to a leaf force a replacement.
// That stays so if immutable.add names the leaf.
func (m MayReplace) IsConditional(leaf fieldpath.Path) bool {
	return m.conditional.Covers(leaf) && !m.exempt.Covers(leaf)
}

// IsCounted reports whether it may force a replacement to add or remove one of a
// block's items, or the block itself where it is an object.
func (m MayReplace) IsCounted(block fieldpath.Path) bool { return m.IsConditional(block.Child(count)) }

// IsNormalized reports whether Terraform may take two values of a leaf for the same.
func (m MayReplace) IsNormalized(leaf fieldpath.Path) bool { return m.normalized.Covers(leaf) }

// MayReplace returns what any stamps, and then the two files, say of a kind whose forProvider has that schema.
func (f *Fields) MayReplace(kind string, parameters *schema.Node, stamped ...*config.Immutable) MayReplace {
	m := MayReplace{conditional: immutability.Set{}, normalized: immutability.Set{}, exempt: immutability.Set{}}
	for _, said := range slices.Concat(stamped, about(f.entries, kind)) {
		f.resolve(kind, parameters, said.Conditional, m.conditional)
		f.resolve(kind, parameters, said.Normalized, m.normalized)
		f.resolve(kind, parameters, said.Exempt, m.exempt)
		// A maintainer who lists the conditional fields has determined them.
		if said.Undetermined != "" || said.Conditional != nil {
			m.Undetermined = said.Undetermined
		}
	}
	return m
}

// IsUndetermined reports whether any field of a kind may be conditional.
func (f *Fields) IsUndetermined(kind string) (undetermined bool) {
	for _, said := range about(f.entries, kind) {
		undetermined = said.Undetermined != "" || undetermined && said.Conditional == nil
	}
	return undetermined
}

func hasPath(parameters *schema.Node, path fieldpath.Path) bool {
	if last := len(path) - 1; last > 0 && path[last].Name == count {
		return !immutability.IsLeaf(path[last-1].Name, parameters.At(path[:last]))
	}
	return parameters.At(path) != nil
}

// mayReplaceStamp returns the text of the annotation [config.MayReplaceKey], or "" for none.
func (k *Kind) mayReplaceStamp() (string, error) {
	stamp := config.MayReplace{Undetermined: k.Undetermined}
	for _, leaf := range k.Leaves {
		if path := (config.Path{Text: leaf.Path.String()}); k.IsConditional(leaf.Path) {
			stamp.Conditional = append(stamp.Conditional, path)
		} else if k.IsNormalized(leaf.Path) && k.Layers.Forces(leaf.Path) {
			stamp.Normalized = append(stamp.Normalized, path)
		}
	}
	for _, block := range blocksAround(k.Leaves) {
		if k.IsCounted(block) {
			stamp.Conditional = append(stamp.Conditional, config.Path{Text: block.String() + "." + count})
		}
	}
	if stamp.Conditional == nil && stamp.Normalized == nil && stamp.Undetermined == "" {
		return "", nil
	}
	text, err := json.Marshal(stamp)
	return string(text), err
}

func blocksAround(leaves []immutability.Leaf) (blocks []fieldpath.Path) {
	seen := map[string]bool{}
	for _, leaf := range leaves {
		for end := 1; end < len(leaf.Path); end++ {
			if block := leaf.Path[:end]; block[end-1].Kind == fieldpath.Field && !seen[block.String()] {
				seen[block.String()], blocks = true, append(blocks, block)
			}
		}
	}
	return blocks
}
