// Package cloud is an in-memory cloud for the example provider to manage. It keeps state,
// counts what was done to each resource, and refuses to change an immutable attribute.
package cloud

import (
	"errors"
	"fmt"
	"strings"
	"sync"
)

// The reasons for which the cloud refuses a request.
var (
	ErrNotFound  = errors.New("no such resource")
	ErrExists    = errors.New("the resource already exists")
	ErrImmutable = errors.New("cannot change immutable attributes")
)

// Key names a resource.
type Key struct {
	Type Type
	Name string
}

// ID returns the identifier within a region. The attribute "id" has /regions/<region> before it.
func (k Key) ID() string {
	return "/" + string(k.Type) + "/" + k.Name
}

// Counts says how many requests succeeded for one key, over all resources that have had it.
type Counts struct {
	Creates, Updates, Deletes int
}

// Cloud is safe for concurrent use. Its zero value is an empty cloud.
type Cloud struct {
	// Admit, if set, is asked before each create and delete, and can fail it.
	Admit func(Key) error

	mu      sync.Mutex
	records map[Key]*record
}

type record struct {
	// attributes is nil while the resource does not exist.
	attributes Attributes
	counts     Counts
}

// Get returns a copy of a resource's attributes.
func (c *Cloud) Get(key Key) (Attributes, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, err := c.existing(key)
	if err != nil {
		return nil, err
	}
	return found.attributes.clone(), nil
}

// Create makes a resource.
func (c *Cloud) Create(key Key, attributes Attributes) error {
	if err := c.admit(key); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.records == nil {
		c.records = map[Key]*record{}
	}
	if c.records[key] == nil {
		c.records[key] = &record{}
	}
	created := c.records[key]
	if created.attributes != nil {
		return fmt.Errorf("%s: %w", key.ID(), ErrExists)
	}
	id := key.ID()
	if region, ok := attributes["region"].(string); ok {
		id = "/regions/" + region + id
	}
	created.attributes = attributes.With(Attributes{"id": id})
	created.counts.Creates++
	return nil
}

// Update applies changes as [Attributes.With] does: all of them, or none.
func (c *Cloud) Update(key Key, changes Attributes) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, err := c.existing(key)
	if err != nil {
		return err
	}
	updated := found.attributes.With(changes)
	if paths := key.Type.immutableChanges(found.attributes, updated); len(paths) > 0 {
		return fmt.Errorf("%s: %w: %s", key.ID(), ErrImmutable, strings.Join(paths, ", "))
	}
	found.attributes = updated
	found.counts.Updates++
	return nil
}

// Delete removes a resource.
func (c *Cloud) Delete(key Key) error {
	if err := c.admit(key); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	found, err := c.existing(key)
	if err != nil {
		return err
	}
	found.attributes = nil
	found.counts.Deletes++
	return nil
}

// Counts returns what has been done under a key so far.
func (c *Cloud) Counts(key Key) Counts {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := c.records[key]; found != nil {
		return found.counts
	}
	return Counts{}
}

func (c *Cloud) admit(key Key) error {
	if c.Admit == nil {
		return nil
	}
	return c.Admit(key)
}

func (c *Cloud) existing(key Key) (*record, error) {
	found := c.records[key]
	if found == nil || found.attributes == nil {
		return nil, fmt.Errorf("%s: %w", key.ID(), ErrNotFound)
	}
	return found, nil
}
