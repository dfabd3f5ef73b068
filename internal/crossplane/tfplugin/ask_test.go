package tfplugin

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/convgen/convgen/internal/testkit"
)

const (
	updates  = "updates"
	may      = "may replace"
	replaces = "replaces"
)

func wantAnswers(t *testing.T, p *Provider, name string, want map[string]string) {
	t.Helper()
	answers, _, err := p.Ask(t.Context(), name, slices.Sorted(maps.Keys(want)))
	testkit.Must(t, err)
	got := map[string]string{}
	for path, answer := range answers {
		got[path] = []string{updates, may, replaces}[answer.Effect]
		if answer.Normalized {
			got[path] += ", normalized"
		}
		if answer.Failure != nil {
			got[path] += ": " + answer.Failure.Error()
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
}

func TestForceNewOverProtocol5(t *testing.T) {
	wantAnswers(t, started(t, "protocol5"), "plain", map[string]string{
		"name": replaces, "note": updates, "zone": replaces, "class": replaces, "public": replaces, "port": replaces,
		"labels": replaces, "tags": updates, "groups": replaces,
		"disk.#": may, "disk.image": replaces, "disk.size": updates,
		"rule.#": updates, "rule.port": updates, "rule.to.#": updates, "rule.to.host": replaces,
		"peer.#": may, "peer.host": replaces, "peer.note": may,
		"route.#": updates, "route.host": updates,
		"login":  may,
		"script": replaces + ", normalized", "host": replaces + ", normalized", "only_new": may,
		"absent": may + ": it has no such field",
	})
}

func TestADefaultOfFalseIsNoChange(t *testing.T) {
	wantAnswers(t, started(t, "protocol5"), "defaults", map[string]string{
		"enabled": updates, "shared": replaces,
	})
}

func TestWhatDependsOnValuesIsConditional(t *testing.T) {
	wantAnswers(t, started(t, "protocol5"), "conditional", map[string]string{
		"size": may, "key": may, "tier": may, "disk": may, "zone": may, "image": may,
		"engine_version": may, "note": updates,
	})
}

func TestRequiresReplaceOverProtocol6(t *testing.T) {
	wantAnswers(t, started(t, "protocol6"), "server", map[string]string{
		"name": replaces, "note": updates, "key": may, "zone": replaces, "class": replaces,
		"size": may, "body": replaces,
		"single.host": replaces, "single.note": updates, "map.host": replaces, "map.note": updates,
		"set.host": replaces, "set.note": updates,
		"disk.#": may, "disk.size": replaces, "blank": may,
	})
}

func TestAFailureCostsOneAnswer(t *testing.T) {
	p := started(t, "protocol5")
	for name, why := range map[string]string{"crashes": "it crashes", "refuses": `it says "no client"`} {
		wantAnswers(t, p, name, map[string]string{
			"a": replaces, "odd": may + ": " + why, "size": updates, "zone": replaces,
		})
	}
	wantAnswers(t, p, "never", map[string]string{"zone": may + ": it crashes", "size": may + ": it crashes"})

	p.timeout = 2 * time.Second
	wantAnswers(t, p, "hangs", map[string]string{"odd": may + ": it takes more than 2s", "zone": replaces})
}

func TestTheProviderHasNoCredentialsAndNoNetwork(t *testing.T) {
	t.Setenv("CLOUD_TOKEN", "secret")
	p := started(t, "protocol5")
	answers, _, err := p.Ask(t.Context(), "spies", []string{"odd"})
	testkit.Must(t, err)
	said := answers["odd"].Failure.Error()
	testkit.Contains(t, said, "token= proxy=ADDRESS ")

	probe := exec.Command("true")
	probe.SysProcAttr = withoutNetwork()
	if own, err := os.Readlink("/proc/self/ns/net"); err == nil && probe.Run() == nil && strings.Contains(said, own) {
		t.Errorf("it shares the network %s", own)
	}
	p.Close()
	if _, err := os.Stat(p.home); !os.IsNotExist(err) {
		t.Errorf("its folder remains: %v", err)
	}
}

func TestWhatCannotBeAskedIsAnError(t *testing.T) {
	p := started(t, "protocol6")
	_, _, err := p.Ask(t.Context(), "absent", nil)
	if err == nil || !strings.Contains(err.Error(), "has no resource absent") {
		t.Errorf("another resource gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := p.Ask(ctx, "server", []string{"name"}); !errors.Is(err, context.Canceled) {
		t.Errorf("a canceled context gave %v", err)
	}
	for _, content := range []string{"#!/bin/sh\necho hello\n", "#!/bin/sh\nexit 1\n", "PK"} {
		path := filepath.Join(t.TempDir(), "provider")
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o755))
		_, err := Start(t.Context(), path, time.Minute)
		if err == nil || !strings.Contains(err.Error(), path+" does not answer") {
			t.Errorf("%q gave %v", content, err)
		}
	}
}
