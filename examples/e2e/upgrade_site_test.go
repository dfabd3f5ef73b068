package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/convgen/convgen/examples/internal/apiserver"
)

// phase is a release: its storage version, and then all its versions.
type phase []string

var (
	beforeBump = phase{v1beta1, v1beta1}
	served     = phase{v1beta1, v1beta1, v1beta2}
	stored     = phase{v1beta2, v1beta1, v1beta2}
	removed    = phase{v1beta2, v1beta2}
)

// upgrading is a site whose operator runs convgen upgrade.
type upgrading struct {
	*site
	backups string
	// others are the further CRDs of every release.
	others []*apiserver.CRD
}

func startUpgrading(t *testing.T, from phase) *upgrading {
	u := &upgrading{site: newSite(t, widget), backups: t.TempDir()}
	u.goTo(t, from)
	return u
}

// crdOf has conditions in its status, as a managed resource does.
func (u *upgrading) crdOf(t *testing.T, p phase) *apiserver.CRD {
	crd := u.release(t, p[0], p[1:]...)
	for _, version := range crd.Spec.Versions {
		version.Schema.OpenAPIV3Schema.Properties["status"].Properties["conditions"] = apiextensionsv1.JSONSchemaProps{
			Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{
				Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
			},
		}
	}
	return crd
}

func (u *upgrading) goTo(t *testing.T, p phase) {
	t.Helper()
	must(t, u.server.Install(t.Context(), u.hook.Webhook, u.crdOf(t, p)))
}

func (u *upgrading) documents(t *testing.T, p phase) (documents []string) {
	for _, crd := range append([]*apiserver.CRD{u.crdOf(t, p)}, u.others...) {
		crd.APIVersion, crd.Kind = "apiextensions.k8s.io/v1", "CustomResourceDefinition"
		text, err := json.Marshal(crd)
		must(t, err)
		documents = append(documents, string(text))
	}
	return documents
}

func (u *upgrading) file(t *testing.T, p phase) string {
	return writeFile(t, "the crds.yaml", []byte(strings.Join(u.documents(t, p), "\n---\n")))
}

func (u *upgrading) upgrade(t *testing.T, wantExit int, source string, flags ...string) string {
	t.Helper()
	return u.convgen(t, wantExit, append([]string{"upgrade", source, "--settle=0", "--save-dir", u.backups}, flags...)...)
}

// look expects a run that writes nothing, neither to the cluster nor a backup.
func (u *upgrading) look(t *testing.T, wantExit int, source string, flags ...string) string {
	t.Helper()
	before := u.backupFiles(t)
	u.forbidWrites(t)
	output := u.upgrade(t, wantExit, source, flags...)
	expectSame(t, "backups", before, u.backupFiles(t))
	return output
}

func (u *upgrading) backupFiles(t *testing.T) []string {
	files, err := filepath.Glob(filepath.Join(u.backups, "*"))
	must(t, err)
	return files
}

// nextCommand is the last line.
func nextCommand(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.TrimSpace(lines[len(lines)-1])
}

// paste runs a command in a shell, and expects exit 0.
func paste(t *testing.T, dir, script string) string {
	t.Helper()
	binary, err := convgenBinary()
	must(t, err)
	command := exec.CommandContext(t.Context(), "sh", "-ec", `convgen() { "$CONVGEN" "$@"; }; `+script)
	command.Dir, command.Env = dir, append(os.Environ(), "CONVGEN="+binary)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// packages stands in for Crossplane's objects. examples/upjet/e2e has the real ones.
type packages struct{ providers, revisions kind }

func (u *upgrading) installPackages(t *testing.T) packages {
	const group = "pkg.crossplane.io"
	return packages{
		u.installFreeForm(t, group, "Provider", apiextensionsv1.ClusterScoped),
		u.installFreeForm(t, group, "ProviderRevision", apiextensionsv1.ClusterScoped),
	}
}

// run makes a healthy Provider whose revision has a CRD.
func (p packages) run(t *testing.T, name, reference, crd string) {
	t.Helper()
	const healthy = "conditions: [{type: Healthy, status: 'True'}]"
	own := p.providers.manifest("v1", name, fmt.Sprintf("{package: %q}", reference))
	revision := p.revisions.manifest("v1", name+"-1", fmt.Sprintf("{image: %q, desiredState: Active}", reference))
	revision.SetLabels(map[string]string{"pkg.crossplane.io/package": name})
	own.Object["status"] = parse("{" + healthy + "}")
	revision.Object["status"] = parse("{" + healthy + ", objectRefs: [{name: " + crd + "}]}")
	for k, o := range map[*kind]*object{&p.providers: own, &p.revisions: revision} {
		_, err := k.at("v1").Apply(t.Context(), o.GetName(), o, metav1.ApplyOptions{FieldManager: "crossplane", Force: true})
		must(t, err)
	}
}

func (p packages) request(t *testing.T, name, reference string) {
	p.providers.patch(t, "v1", name, types.MergePatchType, fmt.Sprintf("spec: {package: %q}", reference))
}
