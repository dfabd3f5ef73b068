package cloud

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// ErrNotFound says that the resource does not exist.
var ErrNotFound = errors.New("not found")

// Client calls a [Server] for one kind of resource.
type Client[T Resource] struct{ URL string }

// Create returns the ID that the cloud picks.
func (c Client[T]) Create(ctx context.Context, resource T) (string, error) {
	var id string
	err := call(ctx, http.MethodPost, c.URL+"/"+resource.kind(), &resource, &id)
	return id, err
}

// Read returns [ErrNotFound] for an empty ID too, which is what upjet asks for before a create.
func (c Client[T]) Read(ctx context.Context, id string) (T, error) {
	var resource T
	if id == "" {
		return resource, ErrNotFound
	}
	err := call[T](ctx, http.MethodGet, c.URL+"/"+id, nil, &resource)
	return resource, err
}

// Update stores the whole resource.
func (c Client[T]) Update(ctx context.Context, id string, resource T) error {
	return call[T, T](ctx, http.MethodPut, c.URL+"/"+id, &resource, nil)
}

// Delete returns once the resource is gone.
func (c Client[T]) Delete(ctx context.Context, id string) error {
	return call[T, T](ctx, http.MethodDelete, c.URL+"/"+id, nil, nil)
}

func call[In, Out any](ctx context.Context, method, url string, in *In, out *Out) error {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, &body)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusNotFound:
		return ErrNotFound
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s %s: %s", method, url, response.Status)
	case out == nil:
		return nil
	}
	return json.NewDecoder(response.Body).Decode(out)
}
