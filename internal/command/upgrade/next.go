package upgrade

import (
	"slices"
	"strconv"
	"strings"

	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/support/shell"
	"github.com/convgen/convgen/internal/support/xslices"
)

// Shell has the flags that the user gave, so that a command that is pasted works on the same cluster in the same way.
type Shell struct {
	// Cluster are --kubeconfig and --context, which kubectl takes too.
	Cluster []string
	// Config is --config. Storage are the further flags that storage migrate shares, and Own the rest but for --apply.
	Config, Storage, Own []string
}

func (sh Shell) upgrade(words ...string) string {
	return shell.Line([]string{"convgen", "upgrade"}, words, sh.Cluster, sh.Config, sh.Storage, sh.Own)
}

func (sh Shell) retire(k *kind, version string) string {
	return shell.Line([]string{"convgen", "storage", "migrate", k.crdName(), "--retire", version},
		sh.Cluster, sh.Config, sh.Storage)
}

func (sh Shell) kubectl(words ...string) string {
	return shell.Line([]string{"kubectl"}, words, sh.Cluster)
}

// Next is what to do now.
type Next struct {
	// Step says it in words, and Command is "" if convgen knows none.
	Step    string `json:"step"`
	Command string `json:"command,omitempty"`
}

// next puts what needs a person before --apply, so that one run of that can do the rest.
func (s *standing) next(blockers finding.List) *Next {
	again, apply := s.again(), s.again("--apply")
	install := "install the package"
	if s.provider == nil || !s.IsReference {
		install = "install the release that has these CRDs"
	}
	if s.some(func(k *kind) bool { return k.losesNewest() && k.objects > 0 }) {
		install += ", unpause the objects once the Provider is healthy"
	}
	switch {
	case len(s.stops) > 0:
		return &Next{"upgrade to " + s.stops[0].Reference, s.Shell.upgrade(s.stops[0].Reference)}
	case has(blockers, finding.InstallPending):
		return &Next{"wait for Crossplane", s.Shell.kubectl("wait", s.providerName(),
			"--for=condition=Healthy", "--timeout=10m") + " && " + again}
	case !s.isChecked:
		return &Next{Step: blockers[0].Remedy}
	case s.some(hasManifestsToMigrate):
		return &Next{"in the folder of your manifests, move them to the new version; then apply them, and run again",
			s.migrateManifests()}
	case s.some(hasOldManifests):
		return &Next{"revert the commit that moved your manifests, apply them, and run again", again}
	case has(blockers, finding.NotPaused):
		return &Next{"note which objects are paused, pause the others, and run again", again}
	case len(without(blockers, finding.NeedsHook)) > 0:
		return &Next{"mend what is listed, and run again", again}
	case len(s.retirable()) > 0:
		return &Next{"back up the objects, and retire the version", apply}
	case len(blockers) > 0: // to run again would not help
		return &Next{Step: "check the kinds that have a hook yourself; " +
			"if the package lacks a version that they store, first run convgen storage migrate on them"}
	case s.isInstalled:
		return nil
	case s.provider != nil && s.IsReference:
		patch := `{"spec":{"package":` + strconv.Quote(s.Package) + `}}`
		return &Next{install + ", and run again",
			s.Shell.kubectl("patch", s.providerName(), "--type", "merge", "--patch", patch)}
	default:
		return &Next{Step: install + ", and run again"}
	}
}

// again is this command once more. Pasted as it was typed, it would wait for input from the terminal.
func (s *standing) again(flags ...string) string {
	command := s.Shell.upgrade(append([]string{s.Package}, flags...)...)
	if s.Package == "-" {
		return command + " < the-same-input"
	}
	return command
}

func (s *standing) providerName() string {
	return "provider." + packageGroup + "/" + s.provider.own.Name
}

// hasOldManifests is true if a kind is blocked by manifests that have a version to go to.
func hasOldManifests(k *kind) bool {
	return k.target() != "" && slices.ContainsFunc(k.blockers, func(f finding.Finding) bool {
		return f.Code == finding.OldManifest || f.Code == finding.RetiredInHelmRelease ||
			f.Code == finding.RetiredInComposition && f.Kind == "Composition.apiextensions.crossplane.io"
	})
}

func hasManifestsToMigrate(k *kind) bool { return hasOldManifests(k) && !k.movesBack() }

// migrateManifests takes the CRDs from the cluster, which has both versions. It names
// their groups, so that the manifests of other providers and of Crossplane stay as they are.
func (s *standing) migrateManifests() string {
	groups := xslices.SortedSet(xslices.Map(xslices.Filter(s.kinds, hasManifestsToMigrate),
		func(k *kind) string { return k.resource.Group }))
	live := xslices.Filter(s.kinds, func(k *kind) bool {
		return slices.Contains(groups, k.resource.Group) && len(k.now.all) > 1 && (k.objects > 0 || hasOldManifests(k))
	})
	crds := xslices.FlatMap(groups, func(group string) []string { return []string{"--crds", "@cluster/" + group} })
	get := s.Shell.kubectl("get", strings.Join(xslices.Map(live, (*kind).crdName), ","), "-A", "-o", "yaml")
	return get + " | " + shell.Line([]string{"convgen", "migrate"}, crds, s.Shell.Cluster, s.Shell.Config,
		[]string{"--objects", "-", "--write", "."})
}
