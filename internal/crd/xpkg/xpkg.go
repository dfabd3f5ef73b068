// Package xpkg gets the package.yaml of a Crossplane package, from a registry or an .xpkg file.
// Only the command imports it: a provider must not link a registry's client.
package xpkg

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/mod/semver"

	"github.com/convgen/convgen/internal/crd"
)

// Package is one that has been pulled.
type Package struct {
	// Digest is what the reference resolved to: that of the index, if it has one.
	Digest string
	// File is the path of its package.yaml in the cache. crd.Load reads it, and calls it by the reference.
	// If the cache cannot be written, there is no such file, and only package crd can read the path.
	File string
}

// Pull gets a package by a reference with a registry's host, and a tag or a digest.
// It asks the registry unless the reference has a digest that is in the cache.
func Pull(ctx context.Context, reference string) (Package, error) {
	parsed, err := parseReference(reference)
	if err != nil {
		return Package{}, err
	}
	if pinned, ok := parsed.(name.Digest); ok {
		if p, ok := fromCache(reference, pinned.DigestStr()); ok {
			return p, nil
		}
	}
	r := connect(ctx, parsed.Context())
	p, err := r.pull(ctx, reference, parsed)
	if err != nil {
		return Package{}, fmt.Errorf("%s: %w", reference, r.explain(ctx, err))
	}
	return p, nil
}

func fromCache(reference, digest string) (Package, bool) {
	path, ok := cached(digest)
	if ok {
		crd.ShowAs(path, reference)
	}
	return Package{Digest: digest, File: path}, ok
}

func (r *registry) pull(ctx context.Context, reference string, parsed name.Reference) (Package, error) {
	manifest, err := r.puller.Get(ctx, parsed)
	if err != nil {
		return Package{}, err
	}
	p, ok := fromCache(reference, manifest.Digest.String())
	if ok {
		return p, nil
	}
	content, err := fromManifest(manifest)
	if err != nil {
		return Package{}, err
	}
	if p.File, ok = store(p.Digest, content); ok {
		crd.ShowAs(p.File, reference)
	} else {
		p.File = crd.Hold(reference, crd.File{Name: reference, Content: content})
	}
	return p, nil
}

// Tags returns those tags of a reference's repository that are semantic versions, with or
// without a v, oldest first. Those that move, such as v1 and v1.2, are not.
func Tags(ctx context.Context, reference string) ([]string, error) {
	parsed, err := parseReference(reference)
	if err != nil {
		return nil, err
	}
	repository := parsed.Context()
	r := connect(ctx, repository)
	tags, err := r.puller.List(ctx, repository)
	if err != nil {
		return nil, fmt.Errorf("list the tags of %s: %w", repository, r.explain(ctx, err))
	}
	version := func(tag string) string { return "v" + strings.TrimPrefix(tag, "v") }
	tags = slices.DeleteFunc(tags, func(tag string) bool { return semver.Canonical(version(tag)) != version(tag) })
	slices.Sort(tags)
	slices.SortStableFunc(tags, func(a, b string) int { return semver.Compare(version(a), version(b)) })
	return slices.Compact(tags), nil
}
