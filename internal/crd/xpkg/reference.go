package xpkg

import (
	"fmt"
	"net"
	"net/url"
	"strings"
	"unicode"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/convgen/convgen/internal/file/document"
)

// Example shows what a reference looks like.
const Example = "xpkg.example.org/acme/provider-sql:v1.2.0"

// IsReference reports whether a text has a registry's host, a repository, and a tag or a digest.
// There is no default for either, so that a mistyped path is no reference.
func IsReference(text string) bool {
	_, rest, _ := strings.Cut(text, "/")
	return hasHost(text) && strings.Contains(rest[strings.LastIndex(rest, "/")+1:], ":") && !isFileName(text)
}

// ResemblesReference is also true for a text that lacks the host or the tag, or has a scheme.
func ResemblesReference(text string) bool {
	_, rest, _ := strings.Cut(text, "/")
	return (hasHost(text) || strings.Contains(rest, ":")) && !isFileName(text)
}

// isFileName is for names with a time in them, such as crds-10:30.yaml.
func isFileName(text string) bool {
	return document.IsManifestName(text) || strings.HasSuffix(text, ".xpkg")
}

func hasHost(text string) bool {
	host, _, hasPath := strings.Cut(text, "/")
	address, err := url.Parse("//" + host)
	if !hasPath || err != nil || address.Host != host || strings.HasSuffix(host, ":") {
		return false
	}
	if address.Port() != "" || host == "localhost" || net.ParseIP(address.Hostname()) != nil {
		return address.Hostname() != ""
	}
	// Folders such as .., .work, v1.2 and conf.d have dots too.
	labels := strings.Split(host, ".")
	last := labels[len(labels)-1]
	return len(labels) > 1 && labels[0] != "" && len(last) > 1 && unicode.IsLetter(rune(last[0]))
}

func parseReference(text string) (name.Reference, error) {
	parsed, err := name.ParseReference(text)
	if err != nil || !IsReference(text) {
		return nil, fmt.Errorf("%s is not a package's reference; give a registry's host, a repository in lower case, "+
			"and a tag or a whole sha256 digest, as in %s", text, Example)
	}
	return parsed, nil
}
