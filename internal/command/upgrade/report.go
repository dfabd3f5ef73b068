package upgrade

import (
	"slices"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/xslices"
)

// State is where a kind or the whole upgrade stands.
type State string

// The states. Only the first two are without an error among the findings.
const (
	Installed State = "installed"
	Ready     State = "ready"
	ToRetire  State = "to-retire"
	Blocked   State = "blocked"
)

// Report is also the JSON that the command prints.
type Report struct {
	Package string `json:"package"`
	// Provider is its name, and Running the package of its active revision.
	Provider string `json:"provider,omitempty"`
	Running  string `json:"running,omitempty"`
	Rollback bool   `json:"rollback,omitempty"`
	// State is "" if the run could not finish.
	State State `json:"state,omitempty"`
	// Stops are the releases that cannot be skipped, the oldest first.
	Stops []string `json:"stops,omitempty"`
	// Kinds is empty if the objects were not examined.
	Kinds    []Kind       `json:"kinds"`
	Backup   string       `json:"backup,omitempty"`
	Next     *Next        `json:"next,omitempty"`
	Findings finding.List `json:"findings"`
	Error    string       `json:"error,omitempty"`

	// blockers are those of no kind among Kinds.
	blockers finding.List
}

// Kind is one that both the cluster and the package have.
type Kind struct {
	Kind    string `json:"kind"`
	State   State  `json:"state"`
	Objects int    `json:"objects"`
	// Change is what the package does to it, in words.
	Change         string   `json:"change,omitempty"`
	StoredVersions []string `json:"storedVersions"`
	ToRetire       []string `json:"toRetire,omitempty"`
	// Retired are the versions that this run has retired.
	Retired []string `json:"retired,omitempty"`

	blockers finding.List
}

func (s *standing) report(failure error) Report {
	r := Report{
		Package: s.Package, Running: s.provider.running(), Rollback: s.isRollback, Backup: s.backup,
		Kinds: []Kind{}, blockers: xslices.Unique(s.blockers),
	}
	if s.provider != nil {
		r.Provider = s.provider.own.Name
	}
	for _, stop := range s.stops {
		r.Stops = append(r.Stops, stop.Reference)
	}
	var blockers, pending finding.List
	retirable := s.retirable()
	for _, k := range s.kinds {
		k.blockers = xslices.Unique(k.blockers)
		if !s.isChecked || failure != nil {
			r.blockers = append(r.blockers, k.blockers...)
			continue
		}
		blockers = append(blockers, k.blockers...)
		for _, version := range k.toRetire() {
			pending = append(pending, k.pending[version]...)
		}
		isHeld := len(k.toRetire()) > 0 && !slices.Contains(retirable, k)
		row := Kind{
			Kind: k.name, State: s.state(len(k.blockers) > 0 || isHeld, len(k.toRetire()) > 0), Objects: k.objects,
			StoredVersions: k.stored, ToRetire: k.toRetire(), Retired: k.retired, blockers: k.blockers,
		}
		if !s.isInstalled {
			row.Change = k.change()
		}
		r.Kinds = append(r.Kinds, row)
	}
	blockers = slices.Concat(r.blockers, blockers)
	r.Findings = xslices.Unique(slices.Concat(blockers, pending, s.warnings))
	if failure == nil {
		r.State, r.Next = s.state(len(blockers) > 0, len(pending) > 0), s.next(blockers)
	}
	return r
}

func (s *standing) state(isBlocked, isPending bool) State {
	switch {
	case isBlocked:
		return Blocked
	case isPending:
		return ToRetire
	case s.isInstalled:
		return Installed
	}
	return Ready
}
