package terraform

import (
	"testing"

	"github.com/crossplane/upjet/v2/pkg/config"

	"github.com/convgen/convgen/internal/testkit"
)

func TestFindReadsWhatTheConfigLinks(t *testing.T) {
	scope := upjetConfig(t, `{attributes: {zone_id: TEXT}}`, config.WithTerraformProvider(sdkProvider()))
	result, err := Find(t.Context(), scope, nil)
	testkit.Must(t, err)
	wantFields(t, result.Immutable, "zoneId")

	if _, err := Find(t.Context(), nil, nil); err == nil {
		t.Error("no config gave no error")
	}
}
