package stack

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// services stands in for a cluster's DNS and network. It is an HTTPS proxy, which both
// kube-apiserver's webhook client and Crossplane's gRPC client heed. It reaches only pods.
type services struct {
	url string
	// endpoints maps a Service's name to the address of its pod.
	endpoints sync.Map
}

func startServices(t *testing.T) *services {
	s := &services{}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// environment leaves loopback alone, since Go never sends that to a proxy.
func (s *services) environment() []string {
	return []string{"HTTPS_PROXY=" + s.url, "https_proxy=" + s.url, "NO_PROXY=", "no_proxy="}
}

func (s *services) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, _, inCluster := strings.Cut(r.Host, "."+namespace)
	address, found := s.endpoints.Load(name)
	if r.Method != http.MethodConnect || !inCluster || !found {
		http.Error(w, "no endpoints for "+r.Host, http.StatusServiceUnavailable)
		return
	}
	pod, err := net.Dial("tcp", address.(string))
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer pod.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(pod, buffered)
		pod.Close()
	}()
	_, _ = io.Copy(client, pod)
}
