package xpkg

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

var (
	// patience is how long a registry or a credential helper may be silent. A slow download may take longer.
	patience = 20 * time.Second
	// backoff tries a request three times within about a second.
	backoff = remote.Backoff{Duration: 250 * time.Millisecond, Factor: 3, Jitter: 0.1, Steps: 3}
	network = remote.DefaultTransport

	errSilent = errors.New("no answer")
)

// registry is a connection to one repository.
type registry struct {
	host   string
	puller *remote.Puller
	// login is zero if there is none. loginErr is set if Docker's credentials could not be read.
	login    authn.AuthConfig
	loginErr error
}

// connect goes on without credentials that it cannot read, since most packages are public.
func connect(ctx context.Context, repository name.Repository) *registry {
	r := &registry{host: repository.RegistryStr()}
	r.login, r.loginErr = findLogin(ctx, repository)
	auth := authn.Anonymous
	if r.login != (authn.AuthConfig{}) {
		auth = authn.FromConfig(r.login)
	}
	r.puller, _ = remote.NewPuller(remote.WithAuth(auth), remote.WithUserAgent("convgen"), // these options are valid
		remote.WithTransport(watched{network, patience}), remote.WithRetryBackoff(backoff))
	return r
}

// findLogin leaves a credential helper behind if it hangs, since the library cannot stop one.
func findLogin(ctx context.Context, repository name.Repository) (authn.AuthConfig, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errSilent)
	defer cancel()
	var login *authn.AuthConfig
	done := make(chan error, 1)
	go func() {
		auth, err := authn.Resolve(ctx, authn.DefaultKeychain, repository)
		if err == nil {
			login, err = authn.Authorization(ctx, auth)
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return authn.AuthConfig{}, context.Cause(ctx)
	case err := <-done:
		if err != nil {
			return authn.AuthConfig{}, err
		}
		return *login, nil
	}
}

// watched ends a request on which nothing arrives for a while. The library does not retry that error.
type watched struct {
	inner    http.RoundTripper
	patience time.Duration
}

func (w watched) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	body := &watchedBody{ctx: ctx, cancel: cancel, patience: w.patience}
	body.timer = time.AfterFunc(w.patience, func() { cancel(errSilent) })
	response, err := w.inner.RoundTrip(request.WithContext(ctx))
	if err = body.stop(err); err != nil {
		cancel(nil)
		return nil, err
	}
	body.inner, response.Body = response.Body, body
	return response, nil
}

type watchedBody struct {
	inner    io.ReadCloser
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	patience time.Duration
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	b.timer.Reset(b.patience)
	n, err := b.inner.Read(buffer)
	return n, b.stop(err)
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.inner.Close()
}

// stop ends a wait, and returns its error.
func (b *watchedBody) stop(err error) error {
	b.timer.Stop()
	if err != nil && errors.Is(context.Cause(b.ctx), errSilent) {
		return errSilent
	}
	return err
}
