package namespaced

import (
	"cmp"
	"strings"

	"github.com/convgen/convgen/internal/crossplane/policycheck"
	"github.com/convgen/convgen/internal/model/finding"
	"github.com/convgen/convgen/internal/tree/fieldpath"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// removeOld needs the cluster's word: files cannot show that the first phase was applied.
func (m *move) removeOld() {
	const firstPhase = "run migrate --namespaced without --remove-old, and apply that first"
	switch {
	case m.givenNew == nil:
		m.find(finding.NotTakenOver, "metadata.name",
			"these files have no counterpart of this in %s; %s", m.Namespace, firstPhase)
	case !onlyObserves(m.old.Node):
		m.find(finding.NotTakenOver, policycheck.Path, "this is not observe-only; %s", firstPhase)
	case m.live == nil:
		m.find(finding.NotTakenOver, "metadata.name", "only the live object can show that deleting it spares the "+
			"cloud resource; give it with --objects, or if it is gone remove this document yourself")
	case !onlyObserves(m.live.Node):
		m.find(finding.NotTakenOver, policycheck.Path, "the live object is not observe-only yet, "+
			"so deleting it could delete the cloud resource; apply this document, and export the objects again")
	case m.liveNew == nil:
		m.find(finding.NotTakenOver, "metadata.name",
			"--objects lacks its counterpart %s; apply that, and export the objects again", m.givenNew)
	default:
		m.checkHandOver()
	}
	m.Remove = !m.refused()
}

func (m *move) checkHandOver() {
	m.checkState(m.live, "the live object")
	source := m.named()
	if externalName(source) == "" && !m.refused() {
		m.find(finding.NoExternalName, externalNamePath,
			"neither this nor the live object has an external name to compare with its counterpart's; "+
				"write the annotation")
	}
	m.matchExternalName(m.givenNew, source)
	m.matchExternalName(m.liveNew, source)
	m.matchLiveNew()
	m.warnOfUnseenSecrets()
	if metadata(m.liveNew.Node, "deletionTimestamp") != nil {
		m.find(finding.NotTakenOver, "metadata.name",
			"its counterpart %s is being deleted; see what became of the cloud resource first", m.liveNew)
	}
	if synced(m.liveNew.Node) != "True" {
		m.find(finding.NotTakenOver, "metadata.name", "its counterpart %s is not Synced, so it has not taken over; "+
			"see its conditions, and export the objects again", m.liveNew)
	}
	if uid := metadata(m.live.Node, "uid").Text(); uid != "" {
		for _, secret := range m.secretsOf[uid] {
			m.find(finding.SecretOwned, "metadata.name", "Kubernetes would delete a Secret that this owns, "+
				"and the cloud may not give its contents again; %s", releaseAdvice(secret))
		}
	}
}

func synced(object *jsontree.Node) string {
	for _, condition := range object.Get("status").Get("conditions").Items() {
		if condition.Get("type").Text() == "Synced" {
			return condition.Get("status").Text()
		}
	}
	return ""
}

// warnOfUnseenSecrets names the Secrets that the old object may own, for all that --objects shows.
func (m *move) warnOfUnseenSecrets() {
	seen := map[string]bool{}
	for _, r := range []*managed{m.old, m.live, m.givenNew} {
		fieldpath.Of("spec").Walk(r.Get("spec"), func(path fieldpath.Path, value *jsontree.Node) bool {
			names, name := path.Names(), value.Get("name").Text()
			field := names[len(names)-1].Name
			if name == "" || field != connectionSecret && !strings.HasSuffix(field, "SecretRef") {
				return true
			}
			secret := cmp.Or(value.Get("namespace").Text(), m.Namespace) + "/" + name
			if !m.secrets[secret] && !seen[secret] {
				seen[secret] = true
				m.warn(finding.SecretOwned, "metadata.name", "--objects lacks the Secret %s, which Kubernetes deletes "+
					"if this owns it; export its metadata too, or %s", secret, releaseAdvice(secret))
			}
			return false
		})
	}
}
