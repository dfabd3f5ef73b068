// Package tfplugin asks a Terraform provider's binary which changes would replace a resource.
// It only validates and plans, and never configures the provider.
package tfplugin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// Provider is a provider's binary. It is started again after a crash or a hang.
type Provider struct {
	path    string
	timeout time.Duration
	home    string
	proxy   net.Listener
	schemas map[string]wireSchema

	running  *process
	protocol int
}

type process struct {
	client     *plugin.Client
	connection *grpc.ClientConn
	kill       context.CancelFunc
}

// Start runs the binary at an absolute path, and reads its schema. The timeout is for each later answer.
func Start(ctx context.Context, path string, timeout time.Duration) (_ *Provider, err error) {
	p := &Provider{path: path, timeout: timeout}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	if p.home, err = os.MkdirTemp("", "convgen"); err != nil {
		return nil, err
	}
	if p.proxy, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	refuse := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }
	go func() { _ = http.Serve(p.proxy, http.HandlerFunc(refuse)) }()

	var response schemaResponse
	if err = p.start(ctx, &response); err == nil {
		err = response.Diagnostics.err()
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not answer as a Terraform provider for this machine: %w", path, err)
	}
	p.schemas = response.ResourceSchemas
	return p, nil
}

// Close ends the process, and removes its files.
func (p *Provider) Close() {
	p.stop()
	if p.proxy != nil {
		_ = p.proxy.Close()
	}
	_ = os.RemoveAll(p.home)
}

const startTimeout = time.Minute

// start asks for the schema even if the response is nil, since some providers set themselves up in that call.
func (p *Provider) start(ctx context.Context, response *schemaResponse) error {
	err := p.launch(ctx, withoutNetwork())
	if refused := new(fs.PathError); errors.As(err, &refused) { // many systems allow no namespaces
		err = p.launch(ctx, endingWithParent())
	}
	if err != nil {
		return err
	}
	message, err := p.invoke(ctx, getSchema, []byte("{}"), startTimeout)
	if err != nil || response == nil {
		return err
	}
	return decode(message, response)
}

func (p *Provider) launch(ctx context.Context, attributes *syscall.SysProcAttr) error {
	ctx, kill := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, p.path)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.home, p.environment(), attributes
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
			MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		},
		VersionedPlugins: map[int]plugin.PluginSet{5: {}, 6: {}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd:              cmd,
		SkipHostEnv:      true,
		StartTimeout:     startTimeout,
		Logger:           hclog.NewNullLogger(),
	})
	p.running = &process{client: client, kill: kill}
	connected, err := client.Client()
	if err != nil {
		p.stop()
		return err
	}
	p.running.connection, p.protocol = connected.(*plugin.GRPCClient).Conn, client.NegotiatedVersion()
	return nil
}

// environment has none of the user's credentials, and a proxy that refuses every request.
func (p *Provider) environment() []string {
	proxy := "http://" + p.proxy.Addr().String()
	return []string{
		"HOME=" + p.home, "USERPROFILE=" + p.home, "TMPDIR=" + p.home,
		"HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy,
		"TF_LOG_SDK=off", "GOGC=400", // tracing and collecting take longer than planning
	}
}

func (p *Provider) stop() {
	if p.running != nil {
		p.running.kill() // the client would first wait for a polite end
		p.running.client.Kill()
		p.running = nil
	}
}
