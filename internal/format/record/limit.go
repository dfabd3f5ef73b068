package record

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/convgen/convgen/internal/support/xslices"
	"github.com/convgen/convgen/internal/tree/fieldpath"
)

const (
	// totalLimit is what Kubernetes allows for all of an object's annotations.
	totalLimit = 256 << 10
	// compressAbove leaves room for the annotations that others add later.
	compressAbove = totalLimit * 3 / 4
	// expandedLimit bounds what a compressed annotation may grow to. Releases
	// have written up to this much, so it can never be lowered.
	expandedLimit = 8 << 20
)

// Encode returns the annotation's text, or "" if it has no records. others is
// the size of the object's other annotations, keys included. To fit, Encode
// compresses, then drops what was saved from status, and only then fails.
func (a *Annotation) Encode(others int) (string, error) {
	others += len(Key)
	text := a.plain()
	if text == "" || others+len(text) <= compressAbove {
		return text, nil
	}
	text = smallest(text)
	if others+len(text) <= totalLimit {
		return text, nil
	}
	essential := a.dropStatus()
	text = smallest(a.plain())
	if others+len(text) <= totalLimit {
		return text, nil
	}
	if len(essential) == 0 {
		return "", nil
	}
	return "", fmt.Errorf("what the other version cannot hold needs %d bytes or more in the annotation %s, "+
		"and %d are free; shorten the other annotations, or %s",
		len(text), Key, max(totalLimit-others, 0), largestPaths(essential))
}

// SizeOfOthers returns what Encode needs to know of an object's annotations.
func SizeOfOthers(annotations map[string]string) (size int) {
	for name, value := range annotations {
		if name != Key {
			size += len(name) + len(value)
		}
	}
	return size
}

func isStatus(path string) bool { return fieldpath.Within(path, "status") }

// dropStatus returns the entries that it kept.
func (a *Annotation) dropStatus() (kept []Entry) {
	for i, s := range a.records {
		var r Record
		r.read(s.text)
		r.entries = slices.DeleteFunc(r.entries, func(e Entry) bool { return isStatus(e.Path) })
		a.records[i].text = string(r.append(nil))
		kept = append(kept, r.entries...)
	}
	return kept
}

func largestPaths(entries []Entry) string {
	const shown = 5
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(len(b.Value), len(a.Value)) })
	withSize := func(e Entry) string { return fmt.Sprintf("%.300s (%d bytes)", e.Path, len(e.Value)) }
	paths := xslices.Map(entries[:min(shown, len(entries))], withSize)
	if len(entries) > shown {
		paths = append(paths, fmt.Sprintf("%d more", len(entries)-shown))
	}
	return strings.Join(paths, ", ")
}

// smallest compresses text if that helps and a reader would accept it.
func smallest(text string) string {
	if len(text) > expandedLimit {
		return text
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, text) // a buffer does not fail
	_ = writer.Close()
	encoded := base64.StdEncoding.EncodeToString(packed.Bytes())
	compressed := fmt.Sprintf(`{%q:%s,%q:%q}`, formatKey, format, compressedKey, encoded)
	if len(compressed) < len(text) {
		return compressed
	}
	return text
}

// decompress returns "" for anything broken or too large.
func decompress(encoded string) string {
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		return ""
	}
	text, err := io.ReadAll(io.LimitReader(reader, expandedLimit+1))
	if err != nil || len(text) > expandedLimit {
		return ""
	}
	return string(text)
}
