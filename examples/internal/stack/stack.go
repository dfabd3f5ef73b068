// Package stack runs Crossplane on kube-apiserver and etcd, all on loopback. It has
// no kubelet, and starts a local binary in place of each pod that Crossplane asks for.
package stack

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/convgen/convgen/internal/testkit"
)

const (
	namespace = "crossplane-system"
	// patience is long, since a busy machine may be compiling too.
	patience = 3 * time.Minute
)

// Stack is one cluster. It stops when its test ends.
type Stack struct {
	Config *rest.Config
	// Kubeconfig is the file of an administrator.
	Kubeconfig string

	kube     *kubernetes.Clientset
	registry string
	services *services
	kubelet  *kubelet
	// logs is the folder that has each process's output.
	logs string
}

// Start returns once Crossplane is installed. It sets the environment for a moment, so call t.Parallel only after it.
func Start(t *testing.T) *Stack {
	t.Helper()
	s := &Stack{logs: t.TempDir(), registry: startRegistry(t), services: startServices(t)}
	t.Cleanup(func() { s.showLogs(t) })
	s.startControlPlane(t)
	s.startCrossplane(t)
	s.kubelet = startKubelet(t, s)
	return s
}

// NewControlPlane returns kube-apiserver and etcd, with RBAC, for the caller to start and stop.
func NewControlPlane(t *testing.T) *envtest.Environment {
	t.Helper()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Fatal("set KUBEBUILDER_ASSETS to a folder that has kube-apiserver, etcd and kubectl")
	}
	log.SetLogger(logr.Discard())
	return &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: patience, ControlPlaneStopTimeout: patience}
}

func (s *Stack) startControlPlane(t *testing.T) {
	plane := NewControlPlane(t)
	// envtest gives kube-apiserver this process's environment, and has no other way.
	started := t.Run("start kube-apiserver", func(t *testing.T) {
		for _, setting := range s.services.environment() {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
		}
		var err error
		s.Config, err = plane.Start()
		testkit.Must(t, err)
	})
	if !started {
		t.FailNow()
	}
	t.Cleanup(func() { testkit.Must(t, plane.Stop()) })
	s.Kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	testkit.Must(t, os.WriteFile(s.Kubeconfig, plane.KubeConfig, 0o600))
	s.kube = kubernetes.NewForConfigOrDie(s.Config)
}

func (s *Stack) startCrossplane(t *testing.T) {
	ctx, create := t.Context(), metav1.CreateOptions{}
	_, err := s.kube.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, create)
	testkit.Must(t, err)
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "crossplane"}}
	_, err = s.kube.CoreV1().ServiceAccounts(namespace).Create(ctx, account, create)
	testkit.Must(t, err)

	const clientSecret = "crossplane-tls-client"
	// init can ask for a kind of its own before the API server lists it.
	Await(t, "crossplane core init", func(ctx context.Context) error {
		return s.run(ctx, Built("crossplane"), "core", "init", "--enable-webhooks=false", "--activation=*",
			"--cr-ds-path="+Built("crds"), "--tlsca-secret-name=crossplane-root-ca", "--tls-client-secret-name="+clientSecret)
	})
	certs := t.TempDir()
	testkit.Must(t, s.mount(ctx, clientSecret, certs))
	core := exec.Command(Built("crossplane"), "core", "start", "--enable-webhooks=false", "--metrics-port=0", "--health-probe-port=0",
		"--xpkg-cache-dir="+t.TempDir(), "--tls-client-certs-dir="+certs, "--tls-client-secret-name="+clientSecret)
	process, err := s.start("crossplane", core)
	testkit.Must(t, err)
	t.Cleanup(process.stop)
}

// mount writes a Secret's keys as files.
func (s *Stack) mount(ctx context.Context, name, dir string) error {
	secret, err := s.kube.CoreV1().Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	for key, content := range secret.Data {
		if err := os.WriteFile(filepath.Join(dir, key), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Built returns the path of something that `make e2e` has built.
func Built(name string) string { return testkit.Path("bin", "e2e", name) }

// Await tries until it succeeds, and otherwise fails the test with the last error.
func Await(t *testing.T, what string, try func(context.Context) error) {
	t.Helper()
	var last error
	err := wait.PollUntilContextTimeout(t.Context(), 250*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		last = try(t.Context())
		return last == nil, nil
	})
	if err != nil {
		t.Fatalf("%s: %v", what, last)
	}
}
