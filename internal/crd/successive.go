package crd

import "slices"

// Successive are the CRDs of a provider's releases.
type Successive struct {
	// Last is the newest release, with the API groups that only earlier sources have: they may be another provider's.
	Last []*CRD
	// Earlier are the others, the newest first.
	Earlier [][]*CRD
}

// LoadSuccessive is [Load], except that a path is an earlier release where a later one defines one of its
// kinds differently. Paths that agree are one release, as the packages of a family are.
func LoadSuccessive(paths ...string) (Successive, error) {
	var releases [][]*CRD
	for _, path := range slices.Backward(paths) {
		own, err := readAll([]string{path}, parse)
		if err != nil {
			return Successive{}, err
		}
		at := len(releases)
		for at > 0 && agree(own, releases[at-1]) {
			at--
		}
		if at == len(releases) {
			releases = append(releases, nil)
		}
		if releases[at], err = Unique(slices.Concat(own, releases[at])); err != nil {
			return Successive{}, err
		}
	}
	if len(releases) == 0 || len(releases[0]) == 0 {
		return Successive{}, errNone(paths)
	}
	s := Successive{Last: releases[0], Earlier: releases[1:]}
	for i, release := range s.Earlier {
		groups := map[string]bool{}
		for _, c := range s.Last {
			groups[c.Group] = true
		}
		s.Earlier[i] = nil
		for _, c := range release {
			if groups[c.Group] {
				s.Earlier[i] = append(s.Earlier[i], c)
			} else {
				s.Last = append(s.Last, c)
			}
		}
	}
	s.Last, _ = Unique(s.Last) // to sort them; no kind is there twice
	return s, nil
}

func agree(a, b []*CRD) bool {
	_, err := Unique(slices.Concat(a, b))
	return err == nil
}
