package tfplugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	// The protocol's messages are internal to these packages, which register them by name.
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/convgen/convgen/internal/support/xslices"
)

// method is a call's name in each version of the protocol. The messages agree in all that is read here.
type method map[int]protoreflect.Name

var (
	getSchema      = method{5: "GetSchema", 6: "GetProviderSchema"}
	validateConfig = method{5: "ValidateResourceTypeConfig", 6: "ValidateResourceConfig"}
	planChange     = method{5: "PlanResourceChange", 6: "PlanResourceChange"}
)

type schemaResponse struct {
	ResourceSchemas map[string]wireSchema
	Diagnostics     diagnostics
}

// request is that of a plan, or with only a config that of a validation.
type request struct {
	TypeName string       `json:"typeName"`
	Config   dynamicValue `json:"config"`
	Prior    dynamicValue `json:"priorState,omitzero"`
	Proposed dynamicValue `json:"proposedNewState,omitzero"`
}

type response struct {
	PlannedState     dynamicValue
	RequiresReplace  []attributePath
	LegacyTypeSystem bool
	Diagnostics      diagnostics
}

type dynamicValue struct {
	Msgpack []byte `json:"msgpack"`
}

type attributePath struct{ Steps []step }

type step struct {
	AttributeName    string
	ElementKeyString *string
	ElementKeyInt    int64 `json:",string"`
}

// String leaves out indexes and keys.
func (p attributePath) String() string {
	names := xslices.Map(p.Steps, func(s step) string { return s.AttributeName })
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), ".")
}

type diagnostic struct {
	Severity, Summary, Detail string
	Attribute                 attributePath
}

type diagnostics []diagnostic

func (all diagnostics) errors() diagnostics {
	return xslices.Filter(all, func(d diagnostic) bool { return d.Severity != "WARNING" })
}

// err is short and the same on each run, since it ends up in a generated file.
func (all diagnostics) err() error {
	summaries := xslices.Map(all.errors(), func(d diagnostic) string { return d.Summary })
	if len(summaries) == 0 {
		return nil
	}
	text := strings.Join(strings.Fields(slices.Min(summaries)), " ")
	return fmt.Errorf("it says %.120q", localAddress.ReplaceAllString(text, "ADDRESS"))
}

var localAddress = regexp.MustCompile(`127\.0\.0\.1:\d+`)

func (p *Provider) call(ctx context.Context, m method, question request) (answer response, err error) {
	if p.running == nil && p.start(ctx, nil) != nil {
		return answer, errors.New("it does not start again")
	}
	text, err := json.Marshal(question)
	if err != nil {
		return answer, err
	}
	message, err := p.invoke(ctx, m, text, p.timeout)
	if err == nil {
		err = decode(message, &answer)
	}
	return answer, err
}

func (p *Provider) invoke(ctx context.Context, m method, text []byte, timeout time.Duration) (proto.Message, error) {
	service := protoreflect.FullName(fmt.Sprintf("tfplugin%d.Provider", p.protocol))
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(service.Append(m[p.protocol]))
	if err != nil {
		return nil, err
	}
	described := found.(protoreflect.MethodDescriptor)
	in, out := dynamicpb.NewMessage(described.Input()), dynamicpb.NewMessage(described.Output())
	if err := protojson.Unmarshal(text, in); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err = p.running.connection.Invoke(ctx, fmt.Sprintf("/%s/%s", service, described.Name()), in, out); err == nil {
		return out, nil
	}
	p.stop()
	switch deadline, _ := ctx.Deadline(); {
	case !time.Now().Before(deadline):
		return nil, fmt.Errorf("it takes more than %s", timeout)
	case status.Code(err) == codes.Unavailable:
		return nil, errors.New("it crashes")
	default:
		return nil, fmt.Errorf("it fails with the status %s", status.Code(err))
	}
}

func decode[T schemaResponse | response](message proto.Message, into *T) error {
	text, err := protojson.Marshal(message)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
