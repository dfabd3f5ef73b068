package bump

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/convgen/convgen/internal/crd"
	"github.com/convgen/convgen/internal/format/apiversion"
	"github.com/convgen/convgen/internal/format/config"
	"github.com/convgen/convgen/internal/format/lock"
)

var kubernetesVersion = regexp.MustCompile(`^(v[1-9]\d{0,5}(?:alpha|beta)|v)([1-9]\d{0,5})$`)

func orderingOf(settings *config.Config, locked *lock.Lock) crd.Ordering {
	return crd.Ordering{Config: settings, Lock: func() (*lock.Lock, error) { return locked, nil }}
}

// targetVersion returns a version that will be the newest, and leave the others in their order.
func targetVersion(c *crd.CRD, given string, ordering crd.Ordering) (string, error) {
	newest, target := c.Versions[len(c.Versions)-1], given
	if match := kubernetesVersion.FindStringSubmatch(newest); given == "" && match != nil {
		number, _ := strconv.Atoi(match[2]) // it has at most six digits
		target = fmt.Sprint(match[1], number+1)
	}
	switch {
	case slices.Contains(c.Versions, given):
		return "", versionExists(c, given)
	case ordering.MayFollow(c, target):
		return target, nil
	case given == "":
		return "", c.Errorf("no version follows %s; name one with --to", newest)
	default:
		return "", c.Errorf("--to %s does not come after %s, the newest version of %s; "+
			"choose one like v1beta2 that does, or list the kind's versions in the config", given, newest, c.KindName())
	}
}

// isGone reports whether a version is before that of a bump whose phase is removed.
func isGone(version string, bump lock.Entry, history []lock.Entry) bool {
	return bump.Phase == lock.Removed && !isAtOrAfter(version, bump, history) && apiversion.MayPrecede(version, bump.To)
}

// isAtOrAfter reports whether a bump, or a later one, has made a version.
func isAtOrAfter(version string, bump lock.Entry, history []lock.Entry) bool {
	at := slices.IndexFunc(history, func(e lock.Entry) bool { return e.To == bump.To })
	return slices.ContainsFunc(history[at:], func(e lock.Entry) bool { return e.To == version })
}
