package installed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

const (
	// requestTimeout is above the API server's own, whose answer says more.
	requestTimeout = 90 * time.Second
	pageSize       = "200"
)

// object keeps its schemas as text: decoding a large provider's would take longer than all else.
type object struct {
	metav1.ObjectMeta
	tree *jsontree.Node
}

type client struct{ rest rest.Interface }

func connect(config *rest.Config) (client, error) {
	config = rest.CopyConfig(config)
	config.Timeout, config.WarningHandler = cmp.Or(config.Timeout, requestTimeout), rest.NoWarnings{}
	config.QPS = -1 // there is one request at a time
	extensions, err := crdclient.NewForConfig(config)
	if err != nil {
		return client{}, fmt.Errorf("%w; mend the kubeconfig", err)
	}
	return client{extensions.RESTClient()}, nil
}

func (c client) list(ctx context.Context, apiVersion, kind string) (objects []*object, err error) {
	plural := strings.ToLower(kind) + "s" // as it is for the three kinds of definition
	for next := ""; ; {
		page, err := c.page(ctx, "/apis/"+apiVersion+"/"+plural, next)
		if err != nil {
			return nil, fmt.Errorf("list %s: %w; %s", plural, err, remedyFor(err))
		}
		for _, item := range page.Get("items").Items() {
			o := &object{tree: item}
			if err := json.Unmarshal(item.Get("metadata").Append(nil), &o.ObjectMeta); err != nil {
				return nil, fmt.Errorf("list %s: %w; %s", plural, err, remedyFor(err))
			}
			item.Set("apiVersion", jsontree.NewString(apiVersion)) // a list of CRDs leaves these out
			item.Set("kind", jsontree.NewString(kind))
			objects = append(objects, o)
		}
		if next = page.Get("metadata").Get("continue").Text(); next == "" {
			return objects, nil
		}
	}
}

func (c client) page(ctx context.Context, path, next string) (*jsontree.Node, error) {
	request := c.rest.Get().AbsPath(path).SetHeader("Accept", "application/json").Param("limit", pageSize)
	if next != "" {
		request.Param("continue", next)
	}
	result := request.Do(ctx)
	text, err := result.Raw()
	if err != nil {
		return nil, result.Error() // which has the API server's reason
	}
	page, err := jsontree.Parse(string(text))
	if err != nil || page.Get("items") == nil {
		return nil, errors.New("the answer is no list")
	}
	return page, nil
}

func remedyFor(err error) string {
	switch {
	case apierrors.IsForbidden(err):
		return "ask for the right to list them"
	case apierrors.IsUnauthorized(err):
		return "log in to the cluster again"
	}
	return "check --kubeconfig and --context, or try again"
}
