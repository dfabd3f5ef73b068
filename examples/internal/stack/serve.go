package stack

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/convgen/convgen/internal/testkit"
)

// entrypoint stands in for convgen's image in packaging/serve. It writes the ConfigMap's keys as
// files, gives their folder for the volume's, and listens where the kubelet's last argument says.
const entrypoint = `#!/bin/sh -e
cd %[1]q
get() { "$KUBEBUILDER_ASSETS/kubectl" --cache-dir .cache -n %[2]s get configmap convgen-xrds -o go-template="$1"; }
mkdir -p xrds
for key in $(get '{{range $key, $_ := .data}}{{$key}} {{end}}'); do get "{{index .data \"$key\"}}" > "xrds/$key"; done
exec %[3]q $(echo "$@" | sed 's| /xrds| xrds|; s|--address|--listen|') --metrics-listen 0 --health-listen 0
`

// RunServe lets the kubelet run `convgen serve` for an image, and reports each rollout as done once it listens.
func (s *Stack) RunServe(t *testing.T, image string) {
	dir := t.TempDir()
	script := testkit.Write(t, dir, "entrypoint", fmt.Sprintf(entrypoint, dir, namespace, Built("convgen")))
	testkit.Must(t, os.Chmod(script, 0o700))
	s.kubelet.binaries.Store(image, script)
	var running sync.WaitGroup
	running.Go(func() { wait.UntilWithContext(t.Context(), s.finishRollout, 250*time.Millisecond) })
	t.Cleanup(running.Wait)
}

func (s *Stack) finishRollout(ctx context.Context) {
	deployments := s.kube.AppsV1().Deployments(namespace)
	d, err := deployments.Get(ctx, "convgen", metav1.GetOptions{})
	if err != nil || len(d.Status.Conditions) == 0 || d.Status.ObservedGeneration == d.Generation {
		return
	}
	status, replicas := &d.Status, *d.Spec.Replicas
	status.ObservedGeneration, status.Replicas, status.UpdatedReplicas = d.Generation, replicas, replicas
	status.ReadyReplicas, status.AvailableReplicas = replicas, replicas
	_, _ = deployments.UpdateStatus(ctx, d, metav1.UpdateOptions{}) // the next round tries again
}
