package conversion

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/convgen/convgen/internal/format/step"
	"github.com/convgen/convgen/internal/tree/jsontree"
)

// ErrUnknownKind is the cause of a failure to convert a kind that has no plan.
var ErrUnknownKind = errors.New("no plan converts this kind")

// Converter converts the kinds that it has plans for. It prepares a kind's
// plan on first use, and is safe for concurrent use.
type Converter struct {
	kinds map[groupKind]*kindEntry
	// delegated also has the kinds that Without took out.
	delegated map[groupKind]*kindEntry
	// findFunction is nil without typed functions.
	findFunction func(source, result any) Function
}

type groupKind struct{ group, kind string }

type kindEntry struct {
	hooks   []string
	plan    func() (*Plan, error)
	program func() (*program, error)
}

// EmbeddedPlan is a plan as generated code holds it: still JSON, with what a
// converter must know before it reads it.
type EmbeddedPlan struct {
	Group, Kind string
	Hooks       []string
	JSON        string
}

// New returns a converter for the plans, which must not change afterwards.
func New(plans ...*Plan) *Converter {
	c := &Converter{kinds: make(map[groupKind]*kindEntry, len(plans))}
	for _, plan := range plans {
		c.add(groupKind{plan.Group, plan.Kind}, plan.Hooks(), func() (*Plan, error) { return plan, nil })
	}
	return c
}

// NewEmbedded returns a converter for generated code's plans.
func NewEmbedded(plans ...EmbeddedPlan) *Converter {
	c := &Converter{kinds: make(map[groupKind]*kindEntry, len(plans))}
	for _, plan := range plans {
		c.add(groupKind{plan.Group, plan.Kind}, plan.Hooks, func() (*Plan, error) { return parsePlan(plan.JSON) })
	}
	return c
}

func (c *Converter) add(key groupKind, hooks []string, load func() (*Plan, error)) {
	c.kinds[key] = &kindEntry{hooks: hooks, plan: load, program: sync.OnceValues(func() (*program, error) {
		plan, err := load()
		if err != nil {
			return nil, err
		}
		return compile(plan)
	})}
}

// Without returns a converter that lacks some kinds, named as Kind.group.
func (c *Converter) Without(kinds ...string) *Converter {
	rest := &Converter{kinds: maps.Clone(c.kinds), delegated: maps.Clone(c.kinds), findFunction: c.findFunction}
	maps.Copy(rest.delegated, c.delegated)
	maps.DeleteFunc(rest.kinds, func(key groupKind, _ *kindEntry) bool { return slices.Contains(kinds, key.String()) })
	return rest
}

// Kinds lists the kinds that have a plan, as Kind.group.
func (c *Converter) Kinds() []string {
	names := make([]string, 0, len(c.kinds))
	for key := range c.kinds {
		names = append(names, key.String())
	}
	slices.Sort(names)
	return names
}

// Converts reports whether a kind has a plan.
func (c *Converter) Converts(group, kind string) bool {
	return c.kinds[groupKind{group, kind}] != nil
}

// Plan returns a kind's plan, which the caller must not change.
func (c *Converter) Plan(group, kind string) (*Plan, error) {
	entry := c.kinds[groupKind{group, kind}]
	if entry == nil {
		return nil, fmt.Errorf("%s.%s: %w", kind, group, ErrUnknownKind)
	}
	return entry.plan()
}

// CheckHooks fails unless the options supply every hook that the plans name.
func (c *Converter) CheckHooks(options ...Option) error {
	supplied := NewOptions(options...).Hooks
	var missing []error
	byName := func(a, b groupKind) int { return strings.Compare(a.String(), b.String()) }
	for _, key := range slices.SortedFunc(maps.Keys(c.kinds), byName) {
		for _, name := range c.kinds[key].hooks {
			if _, err := findHook(supplied, key.String(), name); err != nil {
				missing = append(missing, fmt.Errorf("%s: %w", key, err))
			}
		}
	}
	return errors.Join(missing...)
}

// Convert returns an object's JSON as another version shows it.
func (c *Converter) Convert(object []byte, version string, options ...Option) ([]byte, error) {
	return c.Append(make([]byte, 0, len(object)+256), string(object), version, NewOptions(options...))
}

// Append is Convert for callers with many objects: it adds the result to out.
func (c *Converter) Append(out []byte, object, version string, options Options) ([]byte, error) {
	parser := jsontree.Borrow()
	defer parser.Return()
	root, err := parser.Parse(object)
	if err != nil {
		return out, err
	}
	return c.appendTree(out, root, version, options)
}

func init() {
	step.ConvertWith = func(converter, options any) step.Convert {
		c, applied := converter.(*Converter), options.(Options)
		return func(out []byte, object *jsontree.Node, version string) ([]byte, error) {
			return c.appendTree(out, object, version, applied)
		}
	}
}

func (c *Converter) appendTree(out []byte, root *jsontree.Node, version string, options Options) ([]byte, error) {
	group, from, _ := strings.Cut(root.Get("apiVersion").Text(), "/")
	key := groupKind{group, root.Get("kind").Text()}
	if group == "" || key.kind == "" {
		return out, errors.New("this is no Kubernetes object: it needs an apiVersion and a kind")
	}
	if err := c.convert(root, key, from, version, options); err != nil {
		return out, fmt.Errorf("cannot convert %s from %s to %s: %w", describe(root, key), from, version, err)
	}
	return root.Append(out), nil
}

func (c *Converter) convert(root *jsontree.Node, key groupKind, from, to string, options Options) error {
	entry := c.kinds[key]
	if entry == nil {
		return ErrUnknownKind
	}
	program, err := entry.program()
	if err != nil {
		return err
	}
	return program.run(root, from, to, options)
}

func (k groupKind) String() string {
	return k.kind + "." + k.group
}

func describe(root *jsontree.Node, key groupKind) string {
	metadata := root.Get("metadata")
	name := metadata.Get("name").Text()
	if namespace := metadata.Get("namespace").Text(); namespace != "" {
		name = namespace + "/" + name
	}
	if name == "" {
		return key.String()
	}
	return fmt.Sprintf("%s %q", key, name)
}
