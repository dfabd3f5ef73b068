package xpkg

import (
	"archive/tar"
	"compress/flate"
	"compress/gzip"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// explain turns a failure into one line with its remedy. It quotes no answer of a
// registry or a credential helper, since either may repeat a credential.
func (r *registry) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if content, ok := errors.AsType[contentError](err); ok {
		return content
	}
	// A registry on a private address is tried with TLS and without, so the order matters.
	if failure, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the TLS certificate of %s is not trusted (%w); "+
			"add its CA to the system's or to SSL_CERT_FILE, or have the certificate mended", r.host, failure.Err)
	}
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		return r.explainStatus(answer.StatusCode)
	}
	if failure, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("cannot look up %s (%s); check its spelling, the network and HTTPS_PROXY",
			failure.Name, failure.Err)
	}
	timeout, isNetwork := errors.AsType[net.Error](err)
	if errors.Is(err, errSilent) || isNetwork && timeout.Timeout() {
		return fmt.Errorf("%s does not answer; check the network and HTTPS_PROXY, or try again later", r.host)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("the connection to %s failed (%w); check the host, the port and the network, "+
			"or try again later", r.host, failure.Err)
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fmt.Errorf("the answer of %s ended too soon; try again", r.host)
	case isDamage(err):
		return errDamaged
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%s answers without TLS, which only a loopback or private address may; check the port",
			r.host)
	}
	return fmt.Errorf("%s does not answer as a registry should (%s); check the host, or try again later",
		r.host, r.withoutSecrets(err))
}

func (r *registry) explainStatus(code int) error {
	answered := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", r.host, code, http.StatusText(code)))
	isRefusal := code == http.StatusUnauthorized || code == http.StatusForbidden
	isAnonymous := r.login == authn.AuthConfig{}
	switch {
	case isRefusal && r.loginErr != nil:
		return fmt.Errorf("%s, and %s; mend that, or set DOCKER_CONFIG to another folder", answered, r.loginProblem())
	case isRefusal && isAnonymous:
		return fmt.Errorf("%s, and Docker has no credentials for it; check the name, or run docker login %s",
			answered, r.host)
	case code == http.StatusUnauthorized:
		return fmt.Errorf("%s to Docker's credentials; check the name, or run docker login %s again", answered, r.host)
	case isRefusal:
		return fmt.Errorf("%s to Docker's credentials; check the name, or ask for the right to pull it", answered)
	case code == http.StatusNotFound:
		return fmt.Errorf("%s; check the repository, and the tag or digest", answered)
	case code == http.StatusTooManyRequests && isAnonymous:
		return fmt.Errorf("%s; try again later, or run docker login %s for a higher limit", answered, r.host)
	case code == http.StatusTooManyRequests || code >= http.StatusInternalServerError:
		return fmt.Errorf("%s; try again later, or name a mirror or an .xpkg file", answered)
	}
	return fmt.Errorf("%s; check that it is a registry, and the name", answered)
}

func (r *registry) loginProblem() string {
	switch text := r.loginErr.Error(); { // the library keeps only the text of a helper's error
	case errors.Is(r.loginErr, errSilent):
		return "Docker's credential helper does not answer"
	case strings.Contains(text, exec.ErrNotFound.Error()):
		return "the credential helper that Docker's config.json names is not on the PATH"
	case strings.Contains(text, "error getting credentials"):
		return "Docker's credential helper failed"
	}
	return "Docker's config.json or its credential helper's answer cannot be read"
}

// isDamage goes by the text where the library has no type.
func isDamage(err error) bool {
	_, isCorrupt := errors.AsType[flate.CorruptInputError](err)
	return isCorrupt || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) ||
		errors.Is(err, tar.ErrHeader) || strings.Contains(err.Error(), "error verifying") ||
		strings.Contains(err.Error(), "does not match")
}

// quotation matches what is in quotes, a URL's query, and all after the first line.
var quotation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s) ?"[^"]*"|\?\S+|:?\n.*`) })

func (r *registry) withoutSecrets(err error) string {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	text := quotation().ReplaceAllString(err.Error(), "")
	basic := base64.StdEncoding.EncodeToString([]byte(r.login.Username + ":" + r.login.Password))
	for _, secret := range []string{basic, r.login.Password, r.login.IdentityToken, r.login.RegistryToken} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "...")
		}
	}
	return text
}
