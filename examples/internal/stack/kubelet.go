package stack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

// kubelet keeps one process for each of Crossplane's Deployments, and reports it available.
type kubelet struct {
	*Stack
	// binaries maps an image to what runs in its place.
	binaries sync.Map
	volumes  string
	pods     map[types.UID]*pod
}

type pod struct {
	*process
	labels  labels.Set
	address string
}

func startKubelet(t *testing.T, s *Stack) *kubelet {
	k := &kubelet{Stack: s, volumes: t.TempDir(), pods: map[types.UID]*pod{}}
	var running sync.WaitGroup
	running.Go(func() {
		wait.UntilWithContext(t.Context(), func(ctx context.Context) {
			if err := k.sync(ctx); err != nil && ctx.Err() == nil {
				t.Log("kubelet:", err)
			}
		}, 500*time.Millisecond)
		for _, p := range k.pods {
			p.stop()
		}
	})
	t.Cleanup(running.Wait)
	return k
}

func (k *kubelet) sync(ctx context.Context) error {
	deployments, err := k.kube.AppsV1().Deployments(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for uid, p := range k.pods {
		isWanted := slices.ContainsFunc(deployments.Items, func(d appsv1.Deployment) bool { return d.UID == uid })
		if !isWanted || !p.isRunning() {
			p.stop()
			delete(k.pods, uid)
		}
	}
	var errs []error
	for _, deployment := range deployments.Items {
		errs = append(errs, k.syncDeployment(ctx, &deployment))
	}
	return errors.Join(errs...)
}

func (k *kubelet) syncDeployment(ctx context.Context, deployment *appsv1.Deployment) error {
	p := k.pods[deployment.UID]
	if p == nil {
		return k.startPod(ctx, deployment)
	}
	if err := k.route(ctx, p); err != nil {
		return err
	}
	if len(deployment.Status.Conditions) > 0 || !listens(p.address) {
		return nil
	}
	deployment.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue}}
	_, err := k.kube.AppsV1().Deployments(namespace).UpdateStatus(ctx, deployment, metav1.UpdateOptions{})
	return err
}

// startPod gives the binary its container's arguments, the certificate that Crossplane made, and --address.
func (k *kubelet) startPod(ctx context.Context, deployment *appsv1.Deployment) error {
	template := deployment.Spec.Template
	container := template.Spec.Containers[0]
	binary, found := k.binaries.Load(container.Image)
	if !found {
		return fmt.Errorf("%s was not pushed", container.Image)
	}
	certs, err := os.MkdirTemp(k.volumes, "")
	if err != nil {
		return err
	}
	for _, volume := range template.Spec.Volumes {
		if volume.Name == "tls-server-certs" {
			if err := k.mount(ctx, volume.Secret.SecretName, certs); err != nil {
				return err
			}
		}
	}
	address, err := freeAddress()
	if err != nil {
		return err
	}
	command := exec.Command(binary.(string), append(container.Args, "--address="+address)...)
	command.Env = []string{"TLS_SERVER_CERTS_DIR=" + certs}
	p := &pod{labels: template.Labels, address: address}
	// Crossplane's pods have no readiness probe, so their Service does not wait for them.
	if err := k.route(ctx, p); err != nil {
		return err
	}
	p.process, err = k.start(deployment.Name, command)
	if err == nil {
		k.pods[deployment.UID] = p
	}
	return err
}

// route points the Services that select a pod at it.
func (k *kubelet) route(ctx context.Context, p *pod) error {
	services, err := k.kube.CoreV1().Services(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, service := range services.Items {
		if labels.SelectorFromSet(service.Spec.Selector).Matches(p.labels) {
			k.services.endpoints.Store(service.Name, p.address)
		}
	}
	return nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func listens(address string) bool {
	connection, err := net.Dial("tcp", address)
	return err == nil && connection.Close() == nil
}
