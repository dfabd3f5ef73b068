//go:build e2e

package kube

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/internal/testkit/registry"
)

func shipped(name string) string { return testkit.Path("packaging", "job", name) }

// job is the shipped one, as the API server has stored it. There is no kubelet, so a folder stands for each mount.
type job struct {
	*site
	pod  corev1.PodSpec
	root string
}

// createJob edits the manifest as the manual says.
func (s *site) createJob(t *testing.T, root, reference string, apply bool) *job {
	t.Helper()
	const placeholder = "xpkg.example.org/acme/provider-sql:v1.2.0"
	text := testkit.Read(t, shipped("job.yaml"))
	if !strings.Contains(text, placeholder) {
		t.Fatal("the Job names another package")
	}
	if text = strings.Replace(text, placeholder, reference, 1); apply {
		text = strings.Replace(text, "# - --apply", "- --apply", 1)
	}
	var created batchv1.Job
	testkit.Must(t, yaml.Unmarshal([]byte(s.kubectl(t, text, "create", "-f", "-", "-o", "json")), &created))
	return &job{s, created.Spec.Template.Spec, root}
}

// run is the container's process. Only its two waits are shortened.
func (j *job) run(t *testing.T) (output string, exit int) {
	t.Helper()
	container := j.pod.Containers[0]
	var folders []string
	for _, mount := range container.VolumeMounts {
		folders = append(folders, mount.MountPath, filepath.Join(j.root, mount.MountPath))
		testkit.Must(t, os.MkdirAll(folders[len(folders)-1], 0o700))
	}
	mounted := strings.NewReplacer(folders...)
	command := exec.CommandContext(t.Context(), j.binary)
	for _, arg := range slices.Concat(container.Args, []string{"--settle=0s", "--qps=5000"}) {
		command.Args = append(command.Args, mounted.Replace(arg))
	}
	// Without a home, nothing can be cached, as on a root that is read-only.
	command.Dir, command.Env = j.dir, []string{"KUBECONFIG=" + j.user}
	for _, variable := range container.Env {
		command.Env = append(command.Env, variable.Name+"="+mounted.Replace(variable.Value))
	}
	printed, _ := command.CombinedOutput()
	return string(printed), command.ProcessState.ExitCode()
}

func (j *job) expect(t *testing.T, wantExit int, parts ...string) {
	t.Helper()
	output, exit := j.run(t)
	if t.Log(output); exit != wantExit {
		t.Fatalf("want exit %d, got %d", wantExit, exit)
	}
	testkit.Contains(t, output, parts...)
	lacks(t, output, "warning")
}

// backups returns the files on the pod's claim.
func (j *job) backups(t *testing.T) []string {
	t.Helper()
	volume := j.pod.Volumes[slices.IndexFunc(j.pod.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil })]
	mounts := j.pod.Containers[0].VolumeMounts
	mount := mounts[slices.IndexFunc(mounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name && !m.ReadOnly })]
	j.kubectl(t, "", "get", "-n", "convgen", "pvc", volume.PersistentVolumeClaim.ClaimName)
	files, err := filepath.Glob(filepath.Join(j.root, mount.MountPath, "*"))
	testkit.Must(t, err)
	return files
}

func testJob(t *testing.T, s *site) {
	packages := registry.Start(t)
	last := s.renaming(t, v1beta2)
	last.Spec.Versions, last.Spec.Conversion, last.Annotations = last.Spec.Versions[1:], nil, nil
	reference := packages.Push(t, "acme/provider-sql:v3.0.0", testkit.JSON(t, last))
	s.needEveryRight(t)
	s.addProvider(t, strings.Replace(reference, "v3.", "v2.", 1))
	s.becomeServiceAccount(t)

	root := t.TempDir()
	looks, applies := s.createJob(t, root, reference, false), s.createJob(t, root, reference, true)
	s.expectRestricted(t, applies.pod)
	s.kubectl(t, "", "create", "--dry-run=server", "-f", shipped("backups.yaml"))

	before := s.state(t)
	s.grantKinds(t, s.group)
	looks.expect(t, 1, "The Provider sql runs", "v1beta1 is left to retire", "--apply")
	if output, exit := applies.run(t); exit == 0 || !strings.Contains(output, "cannot patch") {
		t.Errorf("the role without --apply gave exit %d:\n%s", exit, output)
	}
	if diff := cmp.Diff(before, s.state(t)); diff != "" || len(looks.backups(t)) > 0 {
		t.Fatalf("something was written: %v\n%s", looks.backups(t), diff)
	}

	s.grantKinds(t, "--apply", s.group)
	s.withoutEachRight(t, applies)
	applies.expect(t, 0, "is safe to install")
	testkit.Contains(t, strings.Join(s.state(t), "\n"), "disk3map[size:3 title:disk3 zone:a]", "stored as [v1beta2]")
	lacks(t, strings.Join(s.state(t), "\n"), v1beta1)
	testkit.Contains(t, s.kubectl(t, "", "get", "secret", "connection", "-o", "yaml"), s.group+"/v1beta2")

	s.grantKinds(t, s.group)
	looks.expect(t, 0, "is safe to install")
	s.withoutEachRight(t, looks, "get disks."+s.group) // no object has anything of the old version left to read

	s.kubectl(t, "", "delete", "-n", "convgen", "jobs", "--all")
	s.install(t, last)
	s.kubectl(t, "", "delete", "--raw", "/apis/"+s.group+"/v1beta2/disks/disk3")
	s.kubectl(t, "", "apply", "--server-side", "--force-conflicts", "-f", applies.backups(t)[0])
	s.expectSpec(t, v1beta2, "disk3", "{size: 3, title: disk3, zone: a}")
}

func testStorageAsJob(t *testing.T, s *site) {
	s.needEveryRight(t)
	s.becomeServiceAccount(t)
	s.grantKinds(t, s.group)
	lacks(t, s.storage(t, 1, "check", "--retire", v1beta1), "forbidden")
	testkit.Contains(t, s.storage(t, 1, "migrate", "--retire", v1beta1), "cannot patch")

	s.grantKinds(t, "--apply", "--skip-secrets", s.group)
	testkit.Contains(t, s.storage(t, 1, "migrate", "--retire", v1beta1), `cannot list resource "secrets"`)
	s.storage(t, 0, "migrate", "--retire", v1beta1, "--skip-secrets", "--dry-run")

	s.grantKinds(t, "--apply", s.group)
	lacks(t, s.storage(t, 0, "migrate", "--retire", v1beta1), "warning")
	s.grantKinds(t, s.group)
	lacks(t, s.storage(t, 0, "check", "--retire", v1beta1), "warning")
}

// expectRestricted has Pod Security admission judge the pod, and shows that it does judge in that namespace.
func (s *site) expectRestricted(t *testing.T, spec corev1.PodSpec) {
	t.Helper()
	try := func() error {
		_, err := s.try(t, s.parse(t, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "job", "namespace": "convgen"},
			"spec": `+testkit.JSON(t, spec)+"}"))
		return err
	}
	testkit.Must(t, try())
	spec.SecurityContext = nil
	testkit.Contains(t, fmt.Sprint(try()), `violates PodSecurity "restricted`)
}

// needEveryRight leaves a version to retire, in a cluster that has something of all that convgen reads or writes.
func (s *site) needEveryRight(t *testing.T) {
	t.Helper()
	s.storeOld(t)
	for i := range disks {
		name := fmt.Sprint("disk", i)
		s.apply(t, s.disk(t, v1beta2, name, fmt.Sprintf("{title: %s, size: %d}", name, i)))
		testkit.Must(t, s.patch(t, v1beta1, name, "{metadata: {labels: {written: earlier}}}"))
	}
	s.addRevision(t, "Secret", "one", 1, "deployed", newDisk)
	s.addRevision(t, "ConfigMap", "other", 1, "deployed", newDisk)
	s.add(t, fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: connection, namespace: default,
		ownerReferences: [{apiVersion: GROUP/v1beta1, kind: Disk, name: disk0, uid: %s}]}}`, s.get(t, v1beta2, "disk0").GetUID()))
}

// addProvider adds what Crossplane keeps of a package, and moves the rules to the ManagedResourceDefinition as it does.
func (s *site) addProvider(t *testing.T, reference string) {
	t.Helper()
	for kind, group := range map[string]string{
		"Provider": "pkg.crossplane.io", "ProviderRevision": "pkg.crossplane.io",
		"ManagedResourceDefinition": "apiextensions.crossplane.io",
	} {
		const free = "x-kubernetes-preserve-unknown-fields: true"
		crd := definition(t, kind, group, "Cluster", "v1", version("v1", free, free))
		crd.Spec.Versions[0].Subresources = nil
		testkit.Must(t, s.server.Install(t.Context(), s.hook, crd))
		t.Cleanup(func() { s.uninstall(t, crd.Name) })
	}
	const healthy = "conditions: [{type: Healthy, status: 'True'}]"
	s.add(t, fmt.Sprintf("{apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: sql}, spec: {package: %q}, status: {%s}}",
		reference, healthy))
	s.add(t, fmt.Sprintf(`{apiVersion: pkg.crossplane.io/v1, kind: ProviderRevision,
		metadata: {name: sql-1, labels: {pkg.crossplane.io/package: sql}}, spec: {image: %q, desiredState: Active},
		status: {objectRefs: [{name: disks.GROUP}], %s}}`, reference, healthy))
	crd := s.renaming(t, v1beta2)
	const managed = "apiVersion: apiextensions.crossplane.io/v1, kind: ManagedResourceDefinition"
	s.add(t, fmt.Sprintf("{%s, metadata: {name: disks.GROUP, annotations: %s}, spec: %s}",
		managed, testkit.JSON(t, crd.Annotations), testkit.JSON(t, crd.Spec)))
	s.kubectl(t, "", "patch", "crd", crd.Name, "--type=merge", "-p",
		fmt.Sprintf("metadata: {annotations: null, ownerReferences: [{%s, name: %s, uid: none}]}", managed, crd.Name))
}
