package jsontree

import (
	"iter"
	"slices"
	"strconv"

	"github.com/convgen/convgen/internal/support/xslices"
)

// Kind is a JSON type.
type Kind uint8

// The kinds of value. A nil node is Absent.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Node is one JSON value. Every reading method works on nil, which is absent.
type Node struct {
	raw     string
	parser  *Parser        // set until an object or array is opened
	members []member       // until then, those that were picked or added
	index   map[string]int // only for objects too large to search
	start   int32
	token   int32
	kind    Kind
}

// member is an object's member or an array's item. A deleted member keeps its
// place with a nil value.
type member struct {
	name  string
	value *Node
	// Where its key is in the object's text, and where a picked member ends. An added one has zeros.
	start, keySize, end int32
}

// searchLimit is the most members that are searched one by one.
const searchLimit = 64

// NewObject returns an empty object.
func NewObject() *Node { return &Node{kind: Object} }

// NewArray returns an array of the items.
func NewArray(items ...*Node) *Node {
	if len(items) == 1 { // every wrapped block is one, so it gets one allocation
		both := &struct {
			array Node
			only  [1]member
		}{only: [1]member{{value: items[0]}}}
		both.array = Node{kind: Array, members: both.only[:]}
		return &both.array
	}
	array := &Node{kind: Array, members: make([]member, len(items))}
	for i, item := range items {
		array.members[i].value = item
	}
	return array
}

// NewString returns a string.
func NewString(text string) *Node {
	return &Node{kind: String, raw: string(AppendQuoted(make([]byte, 0, len(text)+len(text)/4+2), text))}
}

// NewStrings returns an array of strings.
func NewStrings[T ~string](texts []T) *Node {
	return NewArray(xslices.Map(texts, func(text T) *Node { return NewString(string(text)) })...)
}

// NewBool returns true or false.
func NewBool(value bool) *Node {
	return &Node{kind: Bool, raw: strconv.FormatBool(value)}
}

// NewNull returns null.
func NewNull() *Node { return &Node{kind: Null, raw: "null"} }

// Kind returns the value's type.
func (n *Node) Kind() Kind {
	if n == nil {
		return Absent
	}
	return n.kind
}

// Text returns a string's content, and "" for any other value.
func (n *Node) Text() string {
	if n.Kind() != String {
		return ""
	}
	return unquote(n.raw)
}

// Len counts an array's items or an object's members.
func (n *Node) Len() int {
	if n.Kind() < Array {
		return 0
	}
	n.open()
	if n.kind == Array {
		return len(n.members)
	}
	count := 0
	for i := range n.members {
		if n.members[i].value != nil {
			count++
		}
	}
	return count
}

// Get returns an object's member, or nil if it is missing or null.
func (n *Node) Get(name string) *Node {
	if value := n.Member(name); value.Kind() != Null {
		return value
	}
	return nil
}

// Member is like Get, but returns a null.
func (n *Node) Member(name string) *Node {
	if n.Kind() != Object {
		return nil
	}
	if at := n.find(name); at >= 0 {
		return n.members[at].value
	}
	return nil
}

// Set gives an object's member a value, or deletes it for nil.
func (n *Node) Set(name string, value *Node) {
	if at := n.find(name); at >= 0 {
		n.members[at].value = value
	} else if value != nil {
		if n.index != nil {
			n.index[name] = len(n.members)
		}
		n.members = append(n.members, member{name: name, value: value})
	}
}

// Block returns an object's member, after making it an empty object if it is anything else.
func (n *Node) Block(name string) *Node {
	if n.Get(name).Kind() != Object {
		n.Set(name, NewObject())
	}
	return n.Get(name)
}

// Members yields an object's members in order, nulls included. The loop may
// set and delete them.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n.Kind() != Object {
			return
		}
		n.open()
		for i := range len(n.members) {
			if m := n.members[i]; m.value != nil && !yield(m.name, m.value) {
				return
			}
		}
	}
}

// Item returns an array's item, or nil if there is none at that index.
func (n *Node) Item(index int) *Node {
	if n.Kind() != Array || index < 0 || index >= n.Len() {
		return nil
	}
	return n.members[index].value
}

// Items yields an array's items.
func (n *Node) Items() iter.Seq2[int, *Node] {
	return func(yield func(int, *Node) bool) {
		for i := 0; n.Item(i) != nil; i++ {
			if !yield(i, n.members[i].value) {
				return
			}
		}
	}
}

// Slice returns an array's items, and nil for any other value.
func (n *Node) Slice() []*Node {
	if n.Item(0) == nil {
		return nil
	}
	return xslices.Map(n.members, func(m member) *Node { return m.value })
}

// Texts returns the [Node.Text] of an array's items.
func (n *Node) Texts() []string { return xslices.Map(n.Slice(), (*Node).Text) }

// SetItem replaces an item that the array has.
func (n *Node) SetItem(index int, item *Node) {
	n.open()
	n.members[index].value = item
}

// Push adds an item to the end of an array.
func (n *Node) Push(item *Node) {
	n.open()
	n.members = append(n.members, member{value: item})
}

// Prepend adds an item to the start of an array.
func (n *Node) Prepend(item *Node) {
	n.open()
	n.members = slices.Insert(n.members, 0, member{value: item})
}

// Part returns an array of the items that there are from start up to end. It shares them, and is only for reading.
func (n *Node) Part(start, end int) *Node {
	length := n.Len()
	return &Node{kind: Array, members: n.members[min(start, length):min(end, length)]}
}

// Grow makes room for more items in an array.
func (n *Node) Grow(count int) {
	n.open()
	n.members = slices.Grow(n.members, count)
}

// Truncate keeps an array's first items.
func (n *Node) Truncate(length int) {
	n.open()
	n.members = n.members[:length]
}

// Clone returns a copy that can be changed on its own.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	clone := *n
	clone.index, clone.members = nil, make([]member, len(n.members))
	for i, m := range n.members {
		m.value = m.value.Clone()
		clone.members[i] = m
	}
	return &clone
}

func (n *Node) find(name string) int {
	if len(n.members) <= searchLimit {
		for i := range n.members {
			if n.members[i].name == name {
				return i
			}
		}
		if n.parser != nil {
			return n.pick(name)
		}
		return -1
	}
	if n.index == nil {
		n.index = make(map[string]int, len(n.members))
		for i := range n.members {
			n.index[n.members[i].name] = i
		}
	}
	if at, ok := n.index[name]; ok {
		return at
	}
	return -1
}
