package storage

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/model/finding"
)

// largestRelease bounds what a release of at most 1 MiB may expand to. Text shrinks about tenfold.
const largestRelease = 64 << 20

var configMaps = resourceID{Version: "v1", Resource: "configmaps"}

// helmRelease is the part of a stored revision that Helm builds objects from again.
type helmRelease struct {
	Manifest string `json:"manifest"`
	Hooks    []struct {
		Manifest string   `json:"manifest"`
		Events   []string `json:"events"`
	} `json:"hooks"`
}

// helmReleases searches the stores of Helm's secret and configmap drivers.
func (s *search) helmReleases(ctx context.Context) error {
	for _, resource := range []resourceID{secrets, configMaps} {
		if resource == secrets && s.safeguards.SkipSecrets {
			continue
		}
		if err := s.noteUnsearched(ctx, resource, "Helm releases", s.searchStore(ctx, resource)); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) searchStore(ctx context.Context, resource resourceID) error {
	list := func(ctx context.Context, options metav1.ListOptions) (*metav1.PartialObjectMetadataList, error) {
		options.LabelSelector = "owner=helm,name,version,status"
		if resource == secrets {
			options.FieldSelector = "type=helm.sh/release.v1"
		}
		return s.metadata.Resource(resource).List(ctx, options)
	}
	histories := map[string][]objectMeta{}
	err := eachPage(ctx, s.options.PageSize, list, func(page *metav1.PartialObjectMetadataList) error {
		for _, o := range page.Items {
			release := o.Namespace + "/" + o.Labels["name"]
			histories[release] = append(histories[release], o)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, history := range histories {
		for _, revision := range currentRevisions(history) {
			stored, err := s.get(ctx, resource, &revision)
			if err == nil {
				s.checkRevision(resource, stored)
			} else if !isGone(err, &revision) {
				return listError{err}
			}
		}
	}
	return nil
}

// currentRevisions returns the last, which uninstall and rollback start from, and the
// last deployed one, which upgrade does. Any other is read only for a rollback to it.
func currentRevisions(history []objectMeta) []objectMeta {
	number := func(o objectMeta) int {
		n, _ := strconv.Atoi(o.Labels["version"])
		return n
	}
	slices.SortFunc(history, func(a, b objectMeta) int { return number(b) - number(a) })
	if history[0].Labels["status"] == "uninstalled" {
		return nil
	}
	if at := slices.IndexFunc(history, func(o objectMeta) bool { return o.Labels["status"] == "deployed" }); at > 0 {
		return []objectMeta{history[0], history[at]}
	}
	return history[:1]
}

// checkRevision prints nothing that it reads in a release, and no decoder's error, which could quote it.
func (s *search) checkRevision(resource resourceID, stored *object) {
	place, labels := at(resource.Resource, nameOf(stored), ""), stored.GetLabels()
	revision := fmt.Sprintf("revision %s of the Helm release %s", labels["version"], labels["name"])
	text, _, _ := unstructured.NestedString(stored.Object, "data", "release")
	release, err := decodeRelease(text, resource == secrets)
	if err != nil {
		s.find(finding.NotListed.At(place, fmt.Sprintf("convgen cannot tell what %s names: %s", revision, err),
			"see whether helm get manifest reads it, and upgrade or remove the release"))
		return
	}
	manifests := []string{release.Manifest}
	for _, hook := range release.Hooks {
		// An upgrade runs the new chart's hooks, but an uninstall runs these.
		if slices.Contains(hook.Events, "pre-delete") || slices.Contains(hook.Events, "post-delete") {
			manifests = append(manifests, hook.Manifest)
		}
	}
	for _, t := range s.targets {
		if slices.ContainsFunc(manifests, t.isInManifest) {
			s.depends(t, finding.RetiredInHelmRelease.At(place,
				revision+" names "+t.String()+", and Helm cannot upgrade or uninstall it without that version",
				"while "+t.version+" is served, upgrade the release to a chart that has another version"))
		}
	}
}

func decodeRelease(text string, inSecret bool) (release helmRelease, _ error) {
	var reader io.Reader = strings.NewReader(text)
	if inSecret {
		reader = base64.NewDecoder(base64.StdEncoding, reader)
	}
	content, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, reader))
	unzipped, plain := gzip.NewReader(bytes.NewReader(content))
	if err == nil && plain == nil {
		content, err = io.ReadAll(io.LimitReader(unzipped, largestRelease+1))
	}
	if len(content) > largestRelease {
		return release, fmt.Errorf("it expands to more than %d MiB", largestRelease>>20)
	}
	if err != nil || json.Unmarshal(content, &release) != nil {
		return release, errors.New("it is not in Helm's format")
	}
	return release, nil
}

func (t target) isInManifest(manifest string) bool {
	if !strings.Contains(manifest, t.installed.Spec.Group) || !strings.Contains(manifest, t.shortName()) {
		return false
	}
	documents, err := document.Parse("manifest", []byte(manifest))
	if err != nil {
		return t.namedIn(manifest) != ""
	}
	return slices.ContainsFunc(document.Objects(documents), func(d document.Document) bool {
		o := d.Value()
		return o.Get("apiVersion").Text() == t.groupVersion() && o.Get("kind").Text() == t.shortName()
	})
}
