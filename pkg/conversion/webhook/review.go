package webhook

import (
	"errors"
	"strings"

	"github.com/convgen/convgen/internal/format/record"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

const reviewVersion = "apiextensions.k8s.io/v1"

// The depths in a ConversionReview.
const inReview, inRequest, inObjects = 1, 2, 3

// review is a ConversionReview that is being read. Its objects are read one at a time, as they are converted.
type review struct {
	envelope
	target
	stream jsontree.Stream
}

// envelope is all but the objects.
type envelope struct {
	apiVersion, kind, uid, desiredAPIVersion string
	hasRequest                               bool
	// objects is the offset of that member's value, or 0.
	objects int
}

// target is the desired API version.
type target struct{ group, version string }

// openReview reads up to the first object. The API server sends the objects last.
// Where they come earlier, it reads the whole body, and goes back to them.
func openReview(body string) (r review, err error) {
	stream := jsontree.NewStream(body)
	if !stream.Enter(jsontree.Object) {
		stream.Skip()
	}
	for r.readToObjects(&stream) {
		if r.stream = stream; r.apiVersion != "" && r.kind != "" && r.uid != "" && r.desiredAPIVersion != "" {
			break
		}
		stream.Skip()
	}
	r.group, r.version, _ = strings.Cut(r.desiredAPIVersion, "/")
	switch {
	case stream.Err() != nil:
		return review{}, stream.Err()
	case r.apiVersion != reviewVersion || r.kind != "ConversionReview" || !r.hasRequest:
		return review{}, errors.New("expected a request in a ConversionReview of " + reviewVersion +
			"; set the CRD's conversionReviewVersions to [v1]")
	case r.objects == 0 || r.stream.Enter(jsontree.Array):
	case strings.HasPrefix(r.stream.Rest(), "null"):
		r.stream.Skip()
	default:
		return review{}, errors.New("request.objects must be a list")
	}
	return r, nil
}

// readToObjects stops at the value of request.objects, or reports that the body has ended.
func (e *envelope) readToObjects(s *jsontree.Stream) bool {
	for s.Depth() > 0 {
		switch name, more := s.Next(); {
		case !more:
		case s.Depth() == inReview && name == "apiVersion":
			e.apiVersion = s.Skip()
		case s.Depth() == inReview && name == "kind":
			e.kind = s.Skip()
		case s.Depth() == inReview && name == "request" && s.Enter(jsontree.Object):
			e.hasRequest = true
		case s.Depth() == inRequest && name == "uid":
			e.uid = s.Skip()
		case s.Depth() == inRequest && name == "desiredAPIVersion":
			e.desiredAPIVersion = s.Skip()
		case s.Depth() == inRequest && name == "objects":
			e.objects = s.Offset()
			return true
		default:
			s.Skip()
		}
	}
	return false
}

// more goes to the next object, if there is one.
func (r *review) more() (more bool) {
	if r.stream.Depth() == inObjects {
		_, more = r.stream.Next()
	}
	return more
}

// next returns the next object, or nil. It is valid until the parser is used again.
func (r *review) next(parser *jsontree.Parser) *jsontree.Node {
	if !r.more() {
		return nil
	}
	return r.stream.Read(parser)
}

// close reads the rest of the body. Only then is it known to be a review.
func (r *review) close() error {
	whole := r.envelope
	for whole.readToObjects(&r.stream) {
		r.stream.Skip()
	}
	if r.stream.Err() == nil && whole != r.envelope {
		return errors.New("the review repeats one of its own fields after request.objects; give each once")
	}
	return r.stream.Err()
}

// identity is what an object is.
type identity struct{ group, version, kind string }

// identify also returns convgen's annotation.
func identify(object *jsontree.Node) (id identity, annotation jsontree.Node) {
	for name, value := range object.Scan() {
		switch name {
		case "apiVersion":
			id.group, id.version, _ = strings.Cut(value.Text(), "/")
		case "kind":
			id.kind = value.Text()
		case "metadata":
			annotation = *value.Find("annotations").Find(record.Key)
		}
	}
	return id, annotation
}
