package jsontree_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/convgen/convgen/internal/tree/jsontree"
)

// opened rebuilds a value by opening every node, as encoding/json would decode it.
func opened(n *jsontree.Node) any {
	switch n.Kind() {
	case jsontree.Object:
		members := map[string]any{}
		for name := range n.Members() {
			members[name] = opened(n.Member(name))
		}
		if len(members) != n.Len() {
			return "a name is there twice"
		}
		return members
	case jsontree.Array:
		items := []any{}
		for _, item := range n.Items() {
			items = append(items, opened(item))
		}
		return items
	case jsontree.String:
		return n.Text()
	case jsontree.Number:
		return json.Number(n.String())
	case jsontree.Bool:
		return n.String() == "true"
	default:
		return nil
	}
}

func standard(t *testing.T, text []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return value
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	var wide strings.Builder
	for i := range 200 {
		fmt.Fprintf(&wide, `"k%d":%d,`, i%150, i)
	}
	for _, seed := range []string{
		``, ` `, `{}`, `[ ]`, `nul`, `null `, `-`, `-0`, `01`, `1.`, `1e`, `1E+5`, `9007199254740993`, `1e999`, `{"a":1,}`, `[1,]`, `{"a" 1}`, `{} {}`,
		`{"a":1,"a":{"b":[true,false,null]},"\u0061":[]}`, `"\ud83d\ude00\ud83d\/\b"`, `"\u12g4"`, `"\x"`, "\"a\tb\"", "{\"\xff\":\"\xff\xfe\",\"\xfe\":1}",
		"{\"a key that is not ASCII: \u00e9\":[{\"nor UTF-8: \xff\":[[],{}]}],\"nor UTF-8: \xfe\":[],\"nor UTF-8: \xfd\":[[],[]]}",
		"\ufeff{}", " {\r\n\t\"a long key with \\\"quotes\\\" and \\\\\" : [ { } , [ 1 , \"]\" ] ] } ", "{" + wide.String() + `"":0}`,
		`{"a":1,"bb":{"a":[1,{"c":2},"d",[3]],"":null},"a\":\"":3,"cc":"the end of the text"}`, `[,1]`, `{,}`, `[1 2]`, `{"a":[}`, `[[]]]`,
		`{"a":1,"b":2,"a":3,"c":"the end of the text"}`, `{"a":1 ,"b":2, "c":{ },"d":"the end of the text"}`,
		strings.Repeat("[", jsontree.MaxDepth+1) + strings.Repeat("]", jsontree.MaxDepth+1),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkAgreement)
}

// The scanner's quick paths read eight bytes at a time, so short seeds never reach them.
func TestOneWrongByteInACompactObjectIsReadAsEncodingJSONReadsIt(t *testing.T) {
	const text = `{"a":1,"a long key":"a long value","b":{"a":[1,"c",{"d":null}],"":{}},"e":"the end of the text"}`
	for at := range len(text) {
		for _, c := range []string{"", " ", "\n", "\x00", "\x1f", `"`, `\`, ",", ":", "}", "]", "e", "\xdc"} {
			checkAgreement(t, []byte(text[:at]+c+text[at:]))
			checkAgreement(t, []byte(text[:at]+c+text[at+1:]))
		}
	}
}

func checkAgreement(t *testing.T, text []byte) {
	root, err := jsontree.Parse(string(text))
	if valid := json.Valid(text); valid != (err == nil) || valid != jsontree.Valid(string(text)) {
		t.Fatalf("%.200q: encoding/json says valid is %t, and Parse says %v", text, valid, err)
	}
	if stream := streamed(string(text), 3); fmt.Sprint(stream.err) != fmt.Sprint(err) {
		t.Fatalf("a stream says %v, and Parse %v", stream.err, err)
	}
	if err != nil {
		return
	}
	want := standard(t, text)
	if got := opened(root); !reflect.DeepEqual(got, want) {
		t.Fatalf("read %#v, want %#v", got, want)
	}
	for _, written := range []string{root.String(), root.Clone().String(), root.Canonical()} {
		if !reflect.DeepEqual(standard(t, []byte(written)), want) {
			t.Fatalf("wrote %s", written)
		}
	}
	checkStream(t, string(text), want)
	checkPicking(t, string(text), want)
	if members, isObject := want.(map[string]any); isObject {
		pairs := map[string]any{}
		for name, value := range jsontree.Pairs(string(text)) {
			pairs[name] = standard(t, []byte(value))
		}
		if !reflect.DeepEqual(pairs, members) {
			t.Fatalf("Pairs gave %#v", pairs)
		}
	}
}

func TestWhatIsNotOpenedIsCopied(t *testing.T) {
	root, err := jsontree.Parse(`{"same": [ 1.50, "\u00e9" ], "gone": 1, "b": {"x": 1}}`)
	if err != nil {
		t.Fatal(err)
	}
	root.Set("gone", nil)
	root.Get("b").Set("y\n", jsontree.NewArray(jsontree.NewString("\"\x01")))
	if got, want := root.String(), `{"same":[ 1.50, "\u00e9" ],"b":{"x":1,"y\n":["\"\u0001"]}}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestNumbersAreEqualAsTheAPIServerStoresThem(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"1", "1.0"}: true, {"1e3", "1000"}: true, {"-0", "0"}: true, {"9007199254740993", "9007199254740992"}: false, {"1e999", "1e998"}: false,
	} {
		if got := jsontree.Equal(jsontree.NewNumber(pair[0]), jsontree.NewNumber(pair[1])); got != want {
			t.Errorf("%v: equal is %t", pair, got)
		}
	}
}

func TestSliceKeepsNullItems(t *testing.T) {
	for text, want := range map[string]string{`[null,"a",null]`: `[null,"a",null]`, `[]`: `[]`, `{"a":1}`: `[]`} {
		value, err := jsontree.Parse(text)
		if got := jsontree.NewArray(value.Slice()...).String(); err != nil || got != want {
			t.Errorf("%s: got %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestBlockKeepsOnlyAnObject(t *testing.T) {
	for text, want := range map[string]string{
		`{"a":{"b":1}}`: `{"a":{"b":1,"c":["d"]}}`,
		`{"a":null}`:    `{"a":{"c":["d"]}}`,
		`{"a":[1]}`:     `{"a":{"c":["d"]}}`,
		`{}`:            `{"a":{"c":["d"]}}`,
	} {
		root, err := jsontree.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		root.Block("a").Set("c", jsontree.NewStrings([]string{"d"}))
		if root.String() != want {
			t.Errorf("%s: got %s, want %s", text, root, want)
		}
	}
}
