package namespaced

import (
	"cmp"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/model/fullid"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/externalname"
	"github.com/convgen/convgen/pkg/policy"
)

// importedIDKey tells the provider's initializer that an external name is short already.
const importedIDKey = "convgen.dev/imported-id"

func configName(object *jsontree.Node) string {
	return cmp.Or(object.Get("spec").Get("providerConfigRef").Get("name").Text(), defaultProviderConfig)
}

func atProvider(object *jsontree.Node) *jsontree.Node { return object.Get("status").Get("atProvider") }

// identifying lists the fields of forProvider that tell which cloud resource is meant, without list indexes.
func (k *kind) identifying() []fieldpath.Path {
	paths := []string{"region"}
	for _, stamped := range []*kind{k, k.newKind} {
		rules, _ := jsontree.Parse(cmp.Or(stamped.Annotation(config.StampKey), "{}")) // generate writes JSON
		for _, entry := range rules.Get("kinds").Items() {
			for _, path := range entry.Get("immutable").Get("add").Items() {
				paths = append(paths, strings.TrimPrefix(path.Text(), "spec.forProvider."))
			}
		}
	}
	for _, hop := range k.Hops(k.Versions()[0], k.Newest()) {
		if template := fullid.Template(hop); template != nil {
			for _, v := range template.Variables() {
				paths = append(paths, v.Field())
			}
		}
	}
	return xslices.Map(slices.DeleteFunc(paths, func(path string) bool { return path == "" }), namesOf)
}

func namesOf(path string) fieldpath.Path {
	return fieldpath.Of(strings.Split(strings.ReplaceAll(path, "[*]", ""), ".")...)
}

// copyIdentity gives an object the identifying fields that only another has, and returns their paths.
func (k *kind) copyIdentity(to, from *jsontree.Node) (paths []string) {
	fields := k.identifying()
	// The CRD need not know the template of an import, so any value in the ID counts.
	id := strings.ToLower(annotation(from, importedIDKey))
	fieldpath.Path{}.Walk(forProvider(from), func(path fieldpath.Path, value *jsontree.Node) bool {
		if value.Kind() < jsontree.Array && strings.Contains(id, strings.ToLower(textOf(value))) {
			fields = append(fields, path.Names())
		}
		return id != "" && !isReferenceName(path[len(path)-1].Name)
	})
	parameters := cmp.Or(forProvider(to), jsontree.NewObject())
	for _, names := range fields {
		paths = append(paths, copyField("spec.forProvider", names, parameters, forProvider(from))...)
	}
	if paths != nil {
		to.Block("spec").Set("forProvider", parameters)
	}
	return paths
}

func isReferenceName(name string) bool {
	return strings.HasSuffix(name, "Ref") || strings.HasSuffix(name, "Refs") || strings.HasSuffix(name, "Selector")
}

// copyField leaves a field that a reference fills in. It takes a missing block
// whole, since that may require its other fields.
func copyField(path string, names fieldpath.Path, to, from *jsontree.Node) (paths []string) {
	for i, item := range from.Items() {
		paths = append(paths, copyField(indexed(path, i), names, to.Item(i), item)...)
	}
	if len(names) == 0 || to.Kind() != jsontree.Object || !hasField(from, names) {
		return paths
	}
	name := names[0].Name
	path = fieldpath.Join(path, name)
	if to.Get(name) != nil {
		return copyField(path, names[1:], to.Get(name), from.Get(name))
	}
	if from.Get(name) == nil || cmp.Or(to.Get(name+"Ref"), to.Get(name+"Refs"), to.Get(name+"Selector")) != nil {
		return paths
	}
	to.Set(name, from.Get(name).Clone())
	return []string{path}
}

func hasField(value *jsontree.Node, names fieldpath.Path) bool {
	if len(names) == 0 || value == nil {
		return value != nil
	}
	return slices.ContainsFunc(value.Slice(), func(item *jsontree.Node) bool { return hasField(item, names) }) ||
		hasField(value.Get(names[0].Name), names[1:])
}

// keepIdentity makes the new object find the cloud resource that the live object has.
func (m *move) keepIdentity(source, next, live *jsontree.Node) {
	k := m.old.kind
	for _, path := range k.copyIdentity(next, live) {
		m.warn(finding.CopiedFromLive, path,
			"only the live object has this, and it identifies the cloud resource, so the counterpart gets it too")
	}
	id := cmp.Or(annotation(live, importedIDKey), annotation(source, importedIDKey))
	versions := k.Versions()
	for i, hop := range k.Hops(versions[0], k.pairedVersion) {
		template := fullid.Template(hop)
		if template == nil {
			continue
		}
		if i >= slices.Index(versions, m.old.version) {
			before, _, _ := k.convert(source, versions[i]) // both are on the new object's way
			after, _, _ := k.convert(source, hop.To)
			problem, warning := fullid.Review(hop, before, after, live)
			if problem != "" {
				m.find(finding.ExternalNameDiffers, externalNamePath, "%s", problem)
			} else if warning != "" {
				m.warn(finding.ExternalNameUnchecked, externalNamePath, "%s", warning)
			}
		}
		// Only the old object's status may show that a name which looks like an ID is none.
		name, observed := externalName(next), atProvider(live).Get("id").Text()
		if _, err := template.Parse(name, nil); err == nil && id == "" {
			if _, err := template.Parse(observed, externalname.Values{externalname.Name: name}); err == nil {
				id = observed
			}
		}
	}
	if id != "" {
		annotate(next, importedIDKey, id)
	}
}

// reportMissingLive reports that --objects lacks the object, which an overlay may have renamed.
func (m *move) reportMissingLive() {
	name := externalName(m.old.Node)
	if m.live != nil || m.Live == nil || name == "" {
		return
	}
	if others := m.cluster[key{kind: m.old.kind, externalName: name}]; others != nil {
		m.find(finding.AmbiguousObject, "metadata.name", "--objects lacks this, "+
			"but has %s with the same external name; if an overlay renames it, migrate the overlay's output", others[0])
	} else {
		m.warn(finding.LiveUnchecked, "metadata.name", "--objects lacks this, "+
			"so whether the live object has other policies, another provider config or other values is unchecked")
	}
}

// matchSettings holds a new object in the files to what the old object does, before that becomes observe-only.
func (m *move) matchSettings(source *jsontree.Node) {
	k := m.old.kind
	live, next := m.paired(m.live), m.paired(m.givenNew)
	if m.refused() || onlyObserves(source) {
		return
	}
	m.adoptLiveSettings(source.Block("spec"), live.Get("spec"))
	deletion := policy.Deletion(cmp.Or(source.Get("spec").Get("deletionPolicy").Text(), string(policy.DeletionDelete)))
	if policycheck.Of(next).Deletes(policy.DeletionDelete) && !policycheck.Of(source).Deletes(deletion) {
		m.find(finding.CounterpartDiffers, policycheck.Path, "its counterpart %s may delete the cloud resource, "+
			"and this may not; give the counterpart policies without Delete", m.givenNew)
	}
	ours := m.paired(m.old.with(source))
	if ours == nil {
		return
	}
	m.matchValues(ours, next, "its counterpart "+m.givenNew.String())
	for _, path := range slices.Concat(k.copyIdentity(next, ours), k.copyIdentity(next, live)) {
		m.find(finding.CounterpartDiffers, path,
			"its counterpart %s lacks this, which identifies the cloud resource; set it there", m.givenNew)
	}
}

func (m *move) matchValues(ours, next *jsontree.Node, subject string) {
	if configName(ours) != configName(next) {
		m.find(finding.CounterpartDiffers, "spec.providerConfigRef", "this uses %q, and %s uses %q, "+
			"which may be another account; make the two agree", configName(ours), subject, configName(next))
	}
	for _, path := range contradictions("spec.forProvider", forProvider(ours), forProvider(next)) {
		m.find(finding.CounterpartDiffers, path, "%s has another value, so it may stand for another cloud resource, "+
			"or change this one; make the two agree", subject)
	}
}

// matchLiveNew requires that the new object took the cloud resource over, and did not make its own.
func (m *move) matchLiveNew() {
	const remedy = "see which cloud resource it has, and give it this object's"
	for name := range metadata(m.liveNew.Node, "annotations").Members() {
		if strings.HasPrefix(name, createPrefix) {
			m.find(finding.CounterpartDiffers, "metadata.name",
				"its counterpart %s has %s, so it has tried to create a cloud resource; %s", m.liveNew, name, remedy)
			break
		}
	}
	for _, name := range []string{"id", "arn"} {
		ours, theirs := atProvider(m.live.Node).Get(name).Text(), atProvider(m.liveNew.Node).Get(name).Text()
		if ours != "" && theirs != "" && ours != theirs {
			m.find(finding.CounterpartDiffers, "status.atProvider."+name,
				"the live object has %q, and its counterpart %s has %q; %s", ours, m.liveNew, theirs, remedy)
		}
	}
	ours, next := m.paired(m.live), m.paired(m.liveNew)
	if ours != nil && next != nil {
		m.matchValues(ours, next, "its live counterpart "+m.liveNew.String())
	}
}
