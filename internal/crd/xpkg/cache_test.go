package xpkg

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	loopback "github.com/convgen/convgen/internal/testkit/registry"
)

func TestTheCacheGoesByDigest(t *testing.T) {
	server := loopback.Start(t)
	var requests, blobs atomic.Int64
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); strings.Contains(r.URL.Path, "/blobs/") {
			blobs.Add(1)
		}
		server.Handler.ServeHTTP(w, r)
	})
	server.Push(t, "acme/sql:v1", definition(t, "Old"))
	first := pulls(t, host+"/acme/sql:v1", "Old")
	if pulls(t, host+"/acme/sql:v1", "Old"); blobs.Load() != 1 {
		t.Errorf("two pulls got %d blobs, want 1", blobs.Load())
	}
	server.Push(t, "acme/sql:v1", definition(t, "New"))
	pulls(t, host+"/acme/sql:v1", "New")
	requests.Store(0)
	pulls(t, host+"/acme/sql@"+first.Digest, "Old")
	if pulls(t, host+"/acme/sql:v1@"+first.Digest, "Old"); requests.Load() != 0 {
		t.Errorf("a cached digest took %d requests", requests.Load())
	}
}

func TestTheCacheMendsItself(t *testing.T) {
	server := loopback.Start(t)
	other := pulls(t, server.Push(t, "acme/sql:v2", definition(t, "Other")), "Other").File
	p := pulls(t, server.Push(t, "acme/sql:v1", definition(t, "Widget")), "Widget")
	folder, name := filepath.Split(p.File)
	whole := testkit.Read(t, p.File)
	for _, left := range [][2]string{
		{name, ""}, {name, whole[:len(whole)/2]}, {name, strings.ReplaceAll(whole, "Widget", "Gadget")},
		{filepath.Base(other), testkit.Read(t, other)}, {partialPrefix + "killed", whole[:10]},
	} {
		testkit.Must(t, os.RemoveAll(folder))
		testkit.Write(t, folder, left[0], left[1])
		pulls(t, server.Host+"/acme/sql@"+p.Digest, "Widget")
		if now := testkit.Snapshot(t, folder); now[name] != whole || now[partialPrefix+"killed"] != "" {
			t.Errorf("after %s the cache holds %v", left[0], now)
		}
	}
}

func TestPullsCanShareACache(t *testing.T) {
	server := loopback.Start(t)
	reference := server.Push(t, "acme/sql:v1", definition(t, "Widget"))
	var group sync.WaitGroup
	pulled, errs := make([]Package, 8), make([]error, 8)
	for i := range pulled {
		group.Go(func() { pulled[i], errs[i] = Pull(t.Context(), reference) })
	}
	group.Wait()
	for i, p := range pulled {
		testkit.Must(t, errs[i])
		holds(t, p.File, "Widget", reference)
	}
	if files := testkit.Snapshot(t, server.Cache); len(files) != 1 {
		t.Errorf("the cache holds %d files, want 1", len(files))
	}
}

func TestPullNeedsNoCache(t *testing.T) {
	server := loopback.Start(t)
	t.Setenv(CacheVariable, testkit.Write(t, t.TempDir(), "no-folder", ""))
	pulls(t, server.Push(t, "acme/sql:v1", definition(t, "Widget")), "Widget")
}
