package kustomize

import "github.com/convgen/convgen/internal/support/xslices"

// group is one patch or replacement, with all the entries that name it.
type group struct {
	sites  []*site
	bySite map[string]*site
	known  map[useKey]*use
	// edits are its rewrite. They hold while planned is the state of the family that they are for.
	edits   []edit
	planned [2]int
}

// site is one entry. Several overlays may load its file, and each then has a patch for it.
type site struct {
	*Patch
	all  []*Patch
	uses []*use
}

func (f *Family) group(p *Patch) *group {
	text := p.text()
	if f.byText[text] == nil {
		g := &group{bySite: map[string]*site{}, known: map[useKey]*use{}}
		for _, each := range f.index.byText[text] {
			key := each.entry.key()
			if g.bySite[key] == nil {
				g.bySite[key] = &site{Patch: each}
				g.sites = append(g.sites, g.bySite[key])
			}
			g.bySite[key].all = append(g.bySite[key].all, each)
		}
		f.byText[text], f.groups = g, append(f.groups, g)
	}
	return f.byText[text]
}

func (g *group) add(key useKey, u *use) {
	s := g.bySite[u.entry.key()]
	g.known[key], s.uses = u, append(s.uses, u)
}

func (g *group) patches() []*Patch {
	return xslices.FlatMap(g.sites, func(s *site) []*Patch { return s.all })
}

func (g *group) uses() []*use {
	return xslices.FlatMap(g.sites, func(s *site) []*use { return s.uses })
}

func isSelected(u *use) bool { return u.isSelected }

func isMoving(u *use) bool { return u.object.Moves }
