package kustomize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/convgen/convgen/internal/command/migrate/declaration"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/resource"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// Migration is what a family asks of the run that it is in.
type Migration interface {
	// Upgrade returns nil for a type that is not known.
	Upgrade(resource.Type) (*declaration.Upgrade, error)
	// Convert returns what an object becomes, valid or not, and whether it is right as it is.
	Convert(*jsontree.Node) (next *jsontree.Node, isCurrent bool)
	// MayEdit reports whether the run has a file, by its real path.
	MayEdit(file string) bool
}

// Family is objects that change together with their patches. The caller adds those that are to
// migrate, builds, and then rewrites and proves until that holds no more of them back.
// It is not safe for concurrent use.
type Family struct {
	index     *Index
	converter *converter
	files     map[string]*manifestFile
	// Objects are those that it was given, and all others that their overlays build.
	Objects []*Object
	byID    Objects
	// roots are the overlays that are built, in order.
	roots     []*root
	byOverlay map[*overlay]*root
	// groups are the patches that take any of the objects, by their text.
	groups []*group
	byText map[string]*group
	// unbuilt has the patches that may select an object, some of whose overlays cannot be built.
	unbuilt map[*Patch]*Object
	// broken has the files that cannot be edited, with the reason.
	broken map[string]error
}

// Object is a manifest that overlays build.
type Object struct {
	id identity
	// nextAPIVersion is set once it is known to move.
	apiVersion, nextAPIVersion string
	json                       string
	// patches are those that may select it.
	patches []*Patch

	// IsBuilt says that Outputs has what overlays make of it, and that only the Unseen patches are not in those.
	// If it is false, Unbuilt says why.
	IsBuilt bool
	Outputs []*Output
	Unseen  []*Patch
	Unbuilt string
	// Moves is for the caller to set: nothing keeps the object from migrating so far.
	Moves bool
	// Reasons say why it is held back, and what to do. Found are findings, with paths into it.
	Reasons []string
	Found   finding.List
	// IsUnproven says that a patch of it changes, in an overlay that is built without some of its resources.
	IsUnproven bool
}

// identity is an object's in any version.
type identity struct{ file, group, kind, namespace, name string }

func identityOf(file string, object *jsontree.Node) identity {
	t, metadata := resource.TypeOf(object), object.Get("metadata")
	return identity{file, t.Group, t.Kind, metadata.Get("namespace").Text(), metadata.Get("name").Text()}
}

// Objects finds those of a family, and is safe for concurrent use.
type Objects map[identity]*Object

// Find takes a real path, and returns nil for an object that the family lacks.
func (all Objects) Find(file string, value *jsontree.Node) *Object {
	return all[identityOf(file, value)]
}

// manifestFile is what builds a file.
type manifestFile struct {
	overlays []*overlay
	chains   []chain
	// upTo has the part of a chain that ends at each overlay in it.
	upTo map[*overlay]chain
}

// NewFamily returns one without objects, and the means to find those that it will have.
func (x *Index) NewFamily(m Migration) (*Family, Objects) {
	f := &Family{
		index: x, converter: newConverter(m), files: map[string]*manifestFile{}, byID: Objects{},
		byOverlay: map[*overlay]*root{}, byText: map[string]*group{}, unbuilt: map[*Patch]*Object{},
		broken: map[string]error{},
	}
	return f, f.byID
}

// Add takes an object that may have to change, with the patches that may select it.
func (f *Family) Add(file string, value *jsontree.Node, patches []*Patch) {
	f.object(file, value).patches = patches
}

func (f *Family) object(file string, value *jsontree.Node) *Object {
	id := identityOf(file, value)
	if f.byID[id] == nil {
		f.byID[id] = &Object{id: id, apiVersion: value.Get("apiVersion").Text(), json: value.String()}
		f.Objects = append(f.Objects, f.byID[id])
	}
	return f.byID[id]
}

func (f *Family) file(path string) *manifestFile {
	if f.files[path] == nil {
		file := &manifestFile{f.index.builders(path), f.index.chains(path), map[*overlay]chain{}}
		for _, c := range file.chains {
			for i, o := range c {
				file.upTo[o] = c[:i+1]
			}
		}
		f.files[path] = file
	}
	return f.files[path]
}

func (o *Object) String() string { return o.id.kind + " " + o.id.name }

func (o *Object) value() *jsontree.Node {
	value, _ := jsontree.Parse(o.json) // it came from a tree
	return value
}

func (o *Object) hold(format string, args ...any) {
	o.Moves, o.Reasons = false, append(o.Reasons, fmt.Sprintf(format, args...))
}

// builders returns the overlays that name a file, directly or through others, and their components.
func (x *Index) builders(file string) []*overlay {
	return closure(closure(x.usersOf(file), func(o *overlay) []*overlay { return x.usersOf(o.folder) }), x.componentsOf)
}

func hasPatches(o *overlay) bool { return len(o.patches) > 0 }

// IsPatched reports whether an overlay with patches builds a file.
func (x *Index) IsPatched(file string) bool { return slices.ContainsFunc(x.builders(file), hasPatches) }

// Families joins files with the files of the patches that reach them. It
// returns a function that gives the same name to all files of one family.
func (x *Index) Families(files []string) func(file string) string {
	parents := map[string]string{}
	find := func(file string) string {
		for parents[file] != "" {
			parents[file] = cmp.Or(parents[parents[file]], parents[file])
			file = parents[file]
		}
		return file
	}
	join := func(a, b string) {
		if a, b = find(a), find(b); a != b && a != "" && b != "" {
			parents[b] = a
		}
	}
	names := map[*overlay]string{}
	for i, o := range xslices.Filter(x.all, hasPatches) {
		names[o] = fmt.Sprint(i)
		for _, p := range o.patches {
			join(names[o], p.entry.file)
			join(names[o], p.body.file)
		}
	}
	for _, file := range files {
		for _, o := range x.builders(file) {
			join(names[o], file)
		}
	}
	return find
}
