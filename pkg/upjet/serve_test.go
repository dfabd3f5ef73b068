package upjet_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/upjet"
)

// make e2e covers Serve, since upjet's registry can be set only once in a process.

func TestCertsDirIsTheOneThatCrossplaneNames(t *testing.T) {
	withCerts, without := t.TempDir(), t.TempDir()
	testkit.Write(t, withCerts, "tls.crt", "")
	testkit.Write(t, withCerts, "tls.key", "")
	for _, test := range []struct{ server, older, want string }{
		{withCerts, without, withCerts},
		{"", withCerts, withCerts},
		{without, withCerts, without},
		{"", without, without},
	} {
		t.Setenv("TLS_SERVER_CERTS_DIR", test.server)
		t.Setenv("WEBHOOK_TLS_CERT_DIR", test.older)
		if got := upjet.CertsDir(); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestOnlyCrossplaneNeedsAWebhookWhoseFolderIsMissing(t *testing.T) {
	there := t.TempDir()
	missing := filepath.Join(there, "missing")
	t.Setenv("WEBHOOK_TLS_CERT_DIR", "")
	for _, test := range []struct {
		crossplane, given string
		want              bool
	}{
		{"", "", false}, {"", missing, false}, {"", there, true},
		{there, "", false}, {there, there, true}, {missing, missing, true},
	} {
		t.Setenv("TLS_SERVER_CERTS_DIR", test.crossplane)
		if got := upjet.NeedsWebhook(test.given); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}

func TestMustApplyLock(t *testing.T) {
	provider := upjet.MustApplyLock(lockOf(1, "served"), providerConfig("convgen.dev", "v1beta1"))
	if version := provider.Resources[resourceName].Version; version != "v1beta2" {
		t.Errorf("the kind is at %s", version)
	}
	defer func() { testkit.Contains(t, fmt.Sprint(recover()), "leave its Version at v1beta1") }()
	upjet.MustApplyLock(lockOf(1, "served"), providerConfig("convgen.dev", "v1"))
}
