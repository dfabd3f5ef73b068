package xpkg

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/convgen/convgen/internal/testkit"
	loopback "github.com/convgen/convgen/internal/testkit/registry"
)

const password = "open-sesame"

var basicLogin = base64.StdEncoding.EncodeToString([]byte("user:" + password))

func TestMain(m *testing.M) {
	backoff.Duration = time.Millisecond
	m.Run()
}

func serve(t *testing.T, handle http.HandlerFunc) (host string) {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// failing serves a package, except at the paths that have a part in them.
func failing(t *testing.T, server *loopback.Registry, part string, fail http.HandlerFunc) (reference string) {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, part) {
			fail(w, r)
		} else {
			server.Handler.ServeHTTP(w, r)
		}
	}) + "/acme/sql:v1"
}

func withWidget(t *testing.T) *loopback.Registry {
	server := loopback.Start(t)
	server.Push(t, "acme/sql:v1", definition(t, "Widget"))
	return server
}

var stages = []string{"/v2/", "/manifests/", "/blobs/"}

func TestEachStatusHasItsRemedy(t *testing.T) {
	server := withWidget(t)
	for status, remedy := range map[int]string{
		401: "run docker login", 403: "run docker login", 404: "check the repository", 429: "for a higher limit",
		500: "try again later", 502: "try again later", 503: "try again later", 418: "that it is a registry",
	} {
		for _, stage := range stages {
			reference := failing(t, server, stage, func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, "<html>\nsorry\n</html>", status)
			})
			fails(t, reference, fmt.Sprint("answered ", status, " ", http.StatusText(status)), remedy)
		}
	}
	if files := testkit.Snapshot(t, server.Cache); len(files) > 0 {
		t.Errorf("failures left %v", files)
	}
}

func TestABriefOutageIsRetried(t *testing.T) {
	server, outage := withWidget(t), make(chan int, 2)
	outage <- http.StatusServiceUnavailable
	outage <- http.StatusTooManyRequests
	pulls(t, failing(t, server, "/manifests/", func(w http.ResponseWriter, r *http.Request) {
		select {
		case status := <-outage:
			w.WriteHeader(status)
		default:
			server.Handler.ServeHTTP(w, r)
		}
	}), "Widget")
}

func TestAFailedConnectionIsExplained(t *testing.T) {
	server := withWidget(t)
	untrusted := httptest.NewUnstartedServer(server.Handler)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	reference := untrusted.Listener.Addr().String() + "/acme/sql:v1"
	fails(t, reference, "is not trusted", "SSL_CERT_FILE")
	untrusted.Close()
	fails(t, reference, "the connection to", "refused", "check the host")
}

func TestAWrongAnswerIsNotTaken(t *testing.T) {
	server := withWidget(t)
	altered := func(alter func(body []byte) []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			answer := httptest.NewRecorder()
			server.Handler.ServeHTTP(answer, r)
			w.Header().Set("Content-Length", fmt.Sprint(answer.Body.Len()))
			_, _ = w.Write(alter(answer.Body.Bytes()))
		}
	}
	const gzipTime = 4 // which gzip's own checksum leaves out
	fails(t, failing(t, server, "/blobs/", altered(func(b []byte) []byte { b[gzipTime]++; return b })), "its digest")
	fails(t, failing(t, server, "/blobs/", altered(func(b []byte) []byte { return b[:len(b)/2] })), "ended too soon")
	page := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") }
	fails(t, failing(t, server, "/", page), "does not answer as a registry should")
	pinned := strings.TrimSuffix(failing(t, server, "/manifests/", page), ":v1") + "@sha256:" + strings.Repeat("0", 64)
	fails(t, pinned, "its digest")
	if files := testkit.Snapshot(t, server.Cache); len(files) > 0 {
		t.Errorf("failures left %v", files)
	}
}

func TestAStallEnds(t *testing.T) {
	server, usual := withWidget(t), patience
	t.Cleanup(func() { patience = usual })
	patience = 100 * time.Millisecond
	for _, stage := range stages {
		for _, start := range []string{"", "{"} {
			fails(t, failing(t, server, stage, func(w http.ResponseWriter, r *http.Request) {
				if start != "" {
					fmt.Fprint(w, start)
					_ = http.NewResponseController(w).Flush()
				}
				<-r.Context().Done()
			}), "does not answer;")
		}
	}
}

func TestAnInterruptIsNoOutage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reference := failing(t, withWidget(t), "/blobs/", func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	if _, err := Pull(ctx, reference); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// private wants a token, which it gives for the password. Its refusals repeat what it was sent.
func private(t *testing.T, server *loopback.Registry) (host string) {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch sent := r.Header.Get("Authorization"); {
		case r.URL.Path == "/token" && sent == "Basic "+basicLogin:
			fmt.Fprint(w, `{"token": "granted"}`)
		case sent != "Bearer granted":
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token"`, r.Host))
			http.Error(w, sent, http.StatusUnauthorized)
		case strings.Contains(r.URL.Path, "/secret/"):
			http.Error(w, sent+basicLogin, http.StatusForbidden)
		default:
			server.Handler.ServeHTTP(w, r)
		}
	})
}

func configureDocker(t *testing.T, format string, arguments ...any) {
	testkit.Write(t, os.Getenv("DOCKER_CONFIG"), "config.json", fmt.Sprintf(format, arguments...))
}

func TestDockersCredentialsAreUsedAndNeverShown(t *testing.T) {
	host := private(t, withWidget(t))
	fails(t, host+"/acme/sql:v1", "401", "Docker has no credentials", "docker login "+host)
	wrong := base64.StdEncoding.EncodeToString([]byte("user:expired"))
	configureDocker(t, `{"auths": {%q: {"auth": %q}}}`, host, wrong)
	shown := fails(t, host+"/acme/sql:v1", "401", "docker login "+host+" again")
	configureDocker(t, `{"auths": {%q: {"auth": %q}}}`, host, basicLogin)
	shown += fails(t, host+"/secret/sql:v1", "403", "the right to pull")
	pulls(t, host+"/acme/sql:v1", "Widget")
	for _, secret := range []string{wrong, basicLogin, password, "granted"} {
		if strings.Contains(shown, secret) {
			t.Errorf("%s is in %s", secret, shown)
		}
	}
}

func TestCredentialsThatCannotBeReadOnlyStopAPrivatePackage(t *testing.T) {
	server := withWidget(t)
	host := private(t, server)
	for config, want := range map[string]string{`{"auths":`: "cannot be read", `{"credsStore": "absent"}`: "not on the PATH"} {
		configureDocker(t, "%s", config)
		pulls(t, server.Host+"/acme/sql:v1", "Widget")
		fails(t, host+"/acme/sql:v1", "401", want)
	}
}

func TestACredentialHelperIsAsked(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the helper is a shell script")
	}
	host, bin := private(t, withWidget(t)), t.TempDir()
	helper := testkit.Write(t, bin, "docker-credential-test",
		"#!/bin/sh\necho '{\"Username\": \"user\", \"Secret\": \""+password+"\"}'\n")
	testkit.Must(t, os.Chmod(helper, 0o755))
	t.Setenv("PATH", bin)
	configureDocker(t, `{"credHelpers": {%q: "test"}}`, host)
	pulls(t, host+"/acme/sql:v1", "Widget")
}
