package stamp

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/file/document"
	"github.com/convgen/convgen/internal/file/fileset"
	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/jsontree"
	"github.com/convgen/convgen/pkg/migration"
)

// The Service of packaging/serve, which an XRD gets unless it names a webhook already.
const defaultNamespace, defaultName = "crossplane-system", "convgen"

// Address is how the API server reaches and trusts the webhook. What is empty stays as the definition has it.
type Address struct {
	namespace, name string
	caBundle        []byte
}

// ReadAddress takes namespace/name and a file of PEM certificates, of which either may be "".
func ReadAddress(service, caFile string) (a Address, err error) {
	a.namespace, a.name, _ = strings.Cut(service, "/")
	if service != "" && len(validation.IsDNS1123Label(a.namespace))+len(validation.IsDNS1035Label(a.name)) > 0 {
		return a, fmt.Errorf("--service is %q; give namespace/name, such as %s/%s",
			service, defaultNamespace, defaultName)
	}
	if caFile != "" {
		a.caBundle, err = readCertificates(caFile)
	}
	return a, err
}

// readCertificates encodes them anew, so that neither line ends nor comments make an XRD stale.
func readCertificates(path string) (bundle []byte, err error) {
	content, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := document.Text(path, content)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return nil, fmt.Errorf("%s: its %s is no valid certificate; give --ca-bundle only the CA's certificates",
				path, block.Type)
		}
		bundle = append(bundle, pem.EncodeToMemory(block)...)
	}
	if begin := "-----BEGIN"; bundle == nil || bytes.Count(bundle, []byte(begin)) != strings.Count(text, begin) {
		return nil, fmt.Errorf("%s is not PEM; give --ca-bundle the CA's certificate, without further base64", path)
	}
	return bundle, nil
}

// Add completes spec.conversion, after [Add]. Crossplane does that for a package's CRD, but not for an XRD.
func (a Address) Add(project *migration.Project, files fileset.Set) error {
	for _, kind := range xslices.Filter(project.Planned(), isNoClaim) {
		editor := editorOf(kind, files)
		if !editor.InXRD && a.name == "" && a.caBundle == nil {
			continue
		}
		if _, err := editor.Edit(func(definition *jsontree.Node) { a.setIn(definition, editor.InXRD) }); err != nil {
			return err
		}
	}
	return nil
}

func (a Address) setIn(definition *jsontree.Node, isXRD bool) {
	webhook := definition.Get("spec").Get("conversion").Get("webhook")
	if current := webhook.Get("clientConfig"); isXRD && a.name == "" && current.Get("url") == nil &&
		current.Get("service").Get("name") == nil {
		a.namespace, a.name = defaultNamespace, defaultName
	}
	if a.name != "" {
		webhook.Block("clientConfig").Set("url", nil)
		service := webhook.Get("clientConfig").Block("service")
		service.Set("namespace", jsontree.NewString(a.namespace))
		service.Set("name", jsontree.NewString(a.name))
		service.Set("path", jsontree.NewString("/convert"))
	}
	if a.caBundle != nil {
		webhook.Block("clientConfig").Set("caBundle", jsontree.NewString(base64.StdEncoding.EncodeToString(a.caBundle)))
	}
}

// WithoutCABundle returns the composites that, once stamped, name a Service and no CA. A URL may have a public one.
func WithoutCABundle(project *migration.Project, a Address) (kinds []*migration.Kind, _ error) {
	for _, kind := range project.Planned() {
		if kind.XRD() != kind.CRDName() || a.caBundle != nil {
			continue
		}
		definition, err := kind.Definition()
		if err != nil {
			return nil, err
		}
		if crd.UsesWebhook(definition) && definition.Spec.Conversion.Webhook != nil {
			client := definition.Spec.Conversion.Webhook.ClientConfig
			if client != nil && (len(client.CABundle) > 0 || client.URL != nil && a.name == "") {
				continue
			}
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}
