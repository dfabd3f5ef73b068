package replace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/convgen/convgen/internal/crossplane/immutability"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	// ChangesAnnotation is the user's: paths under forProvider that force a
	// replacement of this object, with a minus sign before those that do not.
	ChangesAnnotation = immutability.AnnotationKey
	// StateAnnotation is the provider's: the baseline, and the phase of a replacement.
	StateAnnotation = immutability.StateKey

	stateFormat = 1
	// mostEntries keeps the annotation small. A field past it has no record, so it never replaces.
	mostEntries = 2000
	// mostDeletes is how many calls of Delete may succeed in a row and leave the resource.
	mostDeletes = 5
)

type phase string

const (
	idle phase = ""
	// deleting is stored before each call of Delete.
	deleting phase = "Deleting"
	// deleted is stored when the old resource is first missed.
	deleted  phase = "Deleted"
	creating phase = "Creating"
)

// state is the annotation. It is one, so that baseline and phase change together,
// and is never removed, since crossplane-runtime's retries only add annotations.
type state struct {
	Format int `json:"format"`
	// These three tie it to one object and one resource.
	UID            types.UID `json:"uid"`
	ExternalName   string    `json:"externalName"`
	ProviderConfig string    `json:"providerConfig,omitempty"`
	// APIVersion is the version that the paths and digests belong to.
	APIVersion string            `json:"apiVersion"`
	Fields     map[string]record `json:"fields,omitempty"`

	Phase phase     `json:"phase,omitempty"`
	Since time.Time `json:"since,omitzero"`
	// Paths are the fields that began the replacement.
	Paths []string `json:"paths,omitempty"`
	// Deletes counts the calls of Delete since the last that failed.
	Deletes int `json:"deletes,omitempty"`
	// Creator is the process that began a create, until the new name is known.
	Creator string `json:"creator,omitempty"`

	// known says that it was read from the object, so status.atProvider is this resource's.
	known bool
}

// record is [immutability.Values] with a digest for each item.
type record struct {
	Digests []string `json:"digests"`
	Unset   []int    `json:"unset,omitempty"`
}

func (r record) values() immutability.Values {
	return immutability.Values{Items: r.Digests, Unset: r.Unset}
}

// readState returns an empty state for one that is unreadable, or was copied from elsewhere.
func readState(object resource.Managed, apiVersion string) state {
	own := state{
		Format: stateFormat, UID: object.GetUID(), APIVersion: apiVersion,
		ExternalName: meta.GetExternalName(object), ProviderConfig: providerConfigOf(object),
	}
	var stored state
	err := json.Unmarshal([]byte(object.GetAnnotations()[StateAnnotation]), &stored)
	if err != nil || stored.Format != own.Format || stored.UID != own.UID ||
		stored.ExternalName != own.ExternalName || stored.ProviderConfig != own.ProviderConfig ||
		!slices.Contains([]phase{idle, deleting, deleted, creating}, stored.Phase) {
		return own
	}
	stored.known = true
	if stored.APIVersion != apiVersion {
		stored.APIVersion, stored.Fields = apiVersion, nil
	}
	return stored
}

func (s *state) digest(item string) string {
	sum := sha256.Sum256([]byte(string(s.UID) + "\x00" + immutability.Fold(item)))
	return hex.EncodeToString(sum[:8])
}

func (s *state) recordOf(values immutability.Values) record {
	digests := make([]string, len(values.Items))
	for i, item := range values.Items {
		digests[i] = s.digest(item)
	}
	slices.Sort(digests)
	return record{slices.Compact(digests), values.Unset}
}

// setBaseline records what a spec asks for.
func (s *state) setBaseline(leaves []immutability.Leaf, spec *jsontree.Node) {
	s.Fields = map[string]record{}
	room := mostEntries
	for _, leaf := range leaves {
		r := s.recordOf(leaf.Enforced(spec))
		if size := len(r.Digests) + len(r.Unset); len(r.Digests) > 0 && size <= room {
			s.Fields[leaf.Path.Names().String()], room = r, room-size
		}
	}
}

func (s *state) recorded(leaf immutability.Leaf) immutability.Values {
	return s.Fields[leaf.Path.Names().String()].values()
}

func (s *state) enter(next phase) {
	s.Phase, s.Since, s.Creator = next, time.Now().UTC(), ""
	if !s.isDeleting() {
		s.Deletes = 0
	}
	if next == idle {
		s.Since, s.Paths = time.Time{}, nil
	}
}

// lasted also holds for a time far ahead, so that a wrong clock blocks nothing.
func (s *state) lasted(d time.Duration) bool { return time.Since(s.Since).Abs() >= d }

func (s *state) isDeleting() bool { return s.Phase == deleting || s.Phase == deleted }

// isCause reports whether a field began the replacement that is under way.
func (s *state) isCause(name string) bool { return slices.Contains(s.Paths, name) }

// encode returns "" if the object's annotation needs no change.
func (s *state) encode(object resource.Managed) (string, error) {
	text, err := json.Marshal(s)
	stored := object.GetAnnotations()[StateAnnotation]
	if stored == string(text) || stored == "" && len(s.Fields) == 0 && s.Phase == idle {
		return "", err
	}
	return string(text), err
}

// store saves the state with the external name that it belongs to, and fails if
// the object has changed since it was read. So nothing acts on a stale cache.
// The object keeps what Observe has put into its spec and status.
func (s *state) store(ctx context.Context, kube client.Client, object resource.Managed) error {
	text, err := s.encode(object)
	if text == "" || err != nil {
		return err
	}
	annotations := map[string]string{StateAnnotation: text}
	if s.ExternalName != "" {
		annotations[meta.AnnotationKeyExternalName] = s.ExternalName
	}
	var patch struct {
		Metadata struct {
			ResourceVersion string            `json:"resourceVersion"`
			Annotations     map[string]string `json:"annotations"`
		} `json:"metadata"`
	}
	patch.Metadata.ResourceVersion, patch.Metadata.Annotations = object.GetResourceVersion(), annotations
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	stored := clone(object)
	if err := kube.Patch(ctx, stored, client.RawPatch(types.MergePatchType, body)); err != nil {
		return fmt.Errorf("store the annotation %s: %w", StateAnnotation, err)
	}
	meta.AddAnnotations(object, annotations)
	object.SetResourceVersion(stored.GetResourceVersion())
	object.SetManagedFields(stored.GetManagedFields())
	return nil
}
