//go:build e2e

package kube

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/testkit"
)

// asAdministrator runs a program that finds kubectl and the cluster, and returns its standard output.
func (s *site) asAdministrator(t *testing.T, stdin, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin, command.Stderr = strings.NewReader(stdin), &stderr
	command.Env = []string{
		"KUBECONFIG=" + s.kubeconfig, "HOME=" + filepath.Dir(s.kubeconfig),
		"PATH=" + os.Getenv("KUBEBUILDER_ASSETS") + string(os.PathListSeparator) + os.Getenv("PATH"),
	}
	output, err := command.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%v: %v\n%s", command.Args, err, &stderr)
	}
	return string(output)
}

func (s *site) kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	return s.asAdministrator(t, stdin, filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"), args...)
}

// becomeServiceAccount applies setup.yaml, and has convgen run with the token that a pod would get.
func (s *site) becomeServiceAccount(t *testing.T) {
	t.Helper()
	s.kubectl(t, "", "apply", "-f", shipped("setup.yaml"))
	config, err := clientcmd.LoadFromFile(s.kubeconfig)
	testkit.Must(t, err)
	token := s.kubectl(t, "", "create", "token", "-n", "convgen", "convgen-upgrade")
	config.AuthInfos = map[string]*clientcmdapi.AuthInfo{
		config.Contexts[config.CurrentContext].AuthInfo: {Token: strings.TrimSpace(token)},
	}
	s.user = filepath.Join(t.TempDir(), "kubeconfig")
	testkit.Must(t, clientcmd.WriteToFile(*config, s.user))
}

func (s *site) grantKinds(t *testing.T, args ...string) {
	t.Helper()
	role := s.asAdministrator(t, "", "sh", append([]string{shipped("kinds.sh")}, args...)...)
	s.kubectl(t, role, "apply", "--server-side", "--force-conflicts", "-f", "-") // withoutEachRight has edited it
	s.awaitRight(t, right{"get", s.group, "disks", ""}, true)
	s.awaitRight(t, right{"patch", s.group, "disks", ""}, slices.Contains(args, "--apply"))
	s.awaitRight(t, right{"list", "", "secrets", ""}, !slices.Contains(args, "--skip-secrets"))
}

// right is one verb on one resource, or on the object of that name.
type right struct{ verb, group, resource, name string }

func (r right) String() string {
	return r.verb + " " + schema.GroupResource{Group: r.group, Resource: r.resource}.String()
}

func rightsOf(role rbacv1.ClusterRole) (rights []right) {
	for _, rule := range role.Rules {
		names := rule.ResourceNames
		if names == nil {
			names = []string{""}
		}
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				for _, verb := range rule.Verbs {
					for _, name := range names {
						rights = append(rights, right{verb, group, resource, name})
					}
				}
			}
		}
	}
	return rights
}

func (r right) rule() rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		Verbs: []string{r.verb}, APIGroups: []string{r.group}, Resources: []string{r.resource}, ResourceNames: strings.Fields(r.name),
	}
}

// awaitRight waits for the authorizer, which lags behind its roles.
func (s *site) awaitRight(t *testing.T, r right, want bool) {
	t.Helper()
	resource, subresource, _ := strings.Cut(r.resource, "/")
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: "system:serviceaccount:convgen:convgen-upgrade",
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: r.verb, Group: r.group, Resource: resource, Subresource: subresource, Name: r.name,
		},
	}}
	reviews := kubernetes.NewForConfigOrDie(s.plane.Config).AuthorizationV1().SubjectAccessReviews()
	err := wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		answer, err := reviews.Create(ctx, review, metav1.CreateOptions{})
		return err == nil && answer.Status.Allowed == want, err
	})
	if err != nil {
		t.Fatalf("want %s to be allowed: %t; %v", r, want, err)
	}
}

// withoutEachRight takes one right at a time out of both roles, and expects the Job to fail for the lack of it.
func (s *site) withoutEachRight(t *testing.T, j *job, unused ...string) {
	t.Helper()
	client := kubernetes.NewForConfigOrDie(s.plane.Config).RbacV1().ClusterRoles()
	var roles []rbacv1.ClusterRole
	var all []right
	for _, name := range []string{"convgen-upgrade", "convgen-upgrade-kinds"} {
		role, err := client.Get(t.Context(), name, metav1.GetOptions{})
		testkit.Must(t, err)
		role.ResourceVersion = ""
		roles, all = append(roles, *role), append(all, rightsOf(*role)...)
	}
	grant := func(edit func(*rbacv1.ClusterRole)) {
		for _, role := range roles {
			edit(&role)
			_, err := client.Update(t.Context(), &role, metav1.UpdateOptions{})
			testkit.Must(t, err)
		}
	}
	all = slices.DeleteFunc(xslices.Unique(all), func(r right) bool { return slices.Contains(unused, r.String()) })
	for _, lacking := range all {
		grant(func(role *rbacv1.ClusterRole) {
			others := slices.DeleteFunc(rightsOf(*role), func(r right) bool { return r == lacking })
			role.Rules = xslices.Map(others, right.rule)
		})
		s.awaitRight(t, lacking, false)
		output, exit := j.run(t)
		if refusal := fmt.Sprintf("cannot %s resource %q", lacking.verb, lacking.resource); exit == 0 || !strings.Contains(output, refusal) {
			t.Errorf("without %s, want a failure with %s, got exit %d:\n%s", lacking, refusal, exit, output)
		}
		t.Logf("without %s: exit %d", lacking, exit)
		grant(func(*rbacv1.ClusterRole) {})
		s.awaitRight(t, lacking, true)
	}
}
