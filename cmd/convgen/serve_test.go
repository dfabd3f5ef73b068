package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"

	"github.com/convgen/convgen/internal/testkit"
)

var onLoopback = []string{"--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0", "--health-listen", "127.0.0.1:0"}

// writeCerts returns the settings of a client that trusts only the new certificate.
func writeCerts(t *testing.T, dir string) *tls.Config {
	t.Helper()
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	testkit.Must(t, err)
	testkit.Write(t, dir, "tls.key", string(key))
	testkit.Write(t, dir, "tls.crt", string(certificate))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return &tls.Config{RootCAs: roots}
}

// serve starts the command, and returns its endpoints' addresses and its exit.
func serve(t *testing.T, args ...string) (addresses map[string]string, exit chan int) {
	t.Helper()
	addresses, exit = map[string]string{}, make(chan int, 1)
	log, stderr := io.Pipe()
	go func() {
		exit <- run(t.Context(), append([]string{"serve"}, args...), nil, io.Discard, stderr)
		stderr.Close()
	}()
	listening, lines := regexp.MustCompile(`endpoint=(\w+) address=(\S+)`), bufio.NewScanner(log)
	for len(addresses) < 3 {
		if !lines.Scan() {
			t.Fatalf("it ended with exit %d", <-exit)
		}
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			addresses[match[1]] = match[2]
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return addresses, exit
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	if wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return done(), nil }) != nil {
		t.Fatal("it never happened that " + what)
	}
}

func get(t *testing.T, address, path string) string {
	t.Helper()
	answer, err := http.Get("http://" + address + path)
	testkit.Must(t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	testkit.Must(t, err)
	return answer.Status + " " + string(body)
}

func TestServeRotatesCertificatesAndDrains(t *testing.T) {
	certs := t.TempDir()
	writeCerts(t, certs)
	t.Setenv("TLS_SERVER_CERTS_DIR", certs)
	addresses, exit := serve(t, append([]string{"--crds", widgetCRD}, onLoopback...)...)
	testkit.Contains(t, get(t, addresses["health"], "/readyz")+get(t, addresses["health"], "/healthz"), "200 OK ok\n200 OK ok")

	rotated := writeCerts(t, certs)
	var connection *tls.Conn
	eventually(t, "the new certificate is served", func() bool {
		connection, _ = tls.Dial("tcp", addresses["webhook"], rotated)
		return connection != nil
	})
	defer connection.Close()
	review := `{"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview","request":{"uid":"u","desiredAPIVersion":"demo.convgen.dev/v1beta2","objects":[` +
		testkit.JSON(t, testkit.Decode(t, widgetYAML)) + `]}}`
	answers := bufio.NewReader(connection)
	readAnswer := func() string {
		answer, err := http.ReadResponse(answers, nil)
		testkit.Must(t, err)
		defer answer.Body.Close()
		body, err := io.ReadAll(answer.Body)
		testkit.Must(t, err)
		return answer.Status + " " + string(body)
	}
	head := fmt.Sprintf("POST /convert HTTP/1.1\r\nHost: convgen\r\nContent-Length: %d\r\n", len(review))
	fmt.Fprint(connection, head, "\r\n", review)
	testkit.Contains(t, readAnswer(), `"forProvider":{"size":9007199254740993}`)
	testkit.Contains(t, get(t, addresses["metrics"], "/metrics"), `convgen_conversions_total{from="v1beta1",kind="Widget.demo.convgen.dev",result="success",to="v1beta2"}`)

	// The server asks for the body once the request is under way.
	fmt.Fprint(connection, head, "Expect: 100-continue\r\n\r\n")
	testkit.Contains(t, readAnswer(), "100 Continue")
	self, err := os.FindProcess(os.Getpid())
	testkit.Must(t, err)
	testkit.Must(t, self.Signal(syscall.SIGTERM))
	eventually(t, "it stops listening", func() bool {
		probe, err := net.Dial("tcp", addresses["webhook"])
		return err != nil || probe.Close() != nil
	})
	fmt.Fprint(connection, review)
	testkit.Contains(t, readAnswer(), `"status":"Success"`)
	if code := <-exit; code != exitClean {
		t.Errorf("exit %d", code)
	}
}

func TestServeSaysWhereItLookedForCertificates(t *testing.T) {
	arguments := append([]string{"serve", "--crds", widgetCRD}, onLoopback...)
	first, second, given := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("TLS_SERVER_CERTS_DIR", "")
	t.Setenv("WEBHOOK_TLS_CERT_DIR", second)
	testkit.Contains(t, convgen(t, exitFailure, "", arguments...).stderr, "no serving certificate", second, "--certs-dir")
	t.Setenv("TLS_SERVER_CERTS_DIR", first)
	testkit.Contains(t, convgen(t, exitFailure, "", arguments...).stderr, first)
	testkit.Write(t, given, "tls.crt", "text")
	testkit.Write(t, given, "tls.key", "text")
	testkit.Contains(t, convgen(t, exitFailure, "", append(arguments, "--certs-dir", given)...).stderr, given, "not a PEM certificate")
}

func TestTheSidecarExampleFitsTheCommand(t *testing.T) {
	var example struct {
		Spec struct {
			DeploymentTemplate struct {
				Spec struct{ Template corev1.PodTemplateSpec }
			}
		}
	}
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, testkit.Path("examples", "sidecar", "runtime-config.yaml"))), &example))
	containers := example.Spec.DeploymentTemplate.Spec.Template.Spec.Containers
	provider, sidecar, command := containers[0], containers[1], serveCommand()
	testkit.Must(t, command.ParseFlags(sidecar.Args[1:]))
	for flag, port := range map[string]int32{"listen": provider.Ports[0].ContainerPort, "health-listen": sidecar.ReadinessProbe.HTTPGet.Port.IntVal} {
		if got := command.Flag(flag).Value.String(); !strings.HasSuffix(got, fmt.Sprint(":", port)) {
			t.Errorf("--%s is %s, and the pod uses port %d", flag, got, port)
		}
	}
}
