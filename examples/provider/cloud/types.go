package cloud

import (
	"reflect"
	"strings"
)

// Type is a kind of cloud resource.
type Type string

// The types that the cloud offers.
const (
	Instance Type = "instances"
	Network  Type = "networks"
	Endpoint Type = "endpoints"
)

// A path through a list stands for all of its elements.
var immutablePaths = map[Type][]string{
	Instance: {"disk.type", "network_id", "placement", "region", "zone"},
	Network:  {"cidr_block", "region", "subnets.cidr_block"},
	Endpoint: {"dns.hostname", "instance_id", "region"},
}

// immutableChanges lists the immutable paths at which before and after differ.
func (t Type) immutableChanges(before, after map[string]any) []string {
	var changed []string
	for _, path := range immutablePaths[t] {
		names := strings.Split(path, ".")
		if !reflect.DeepEqual(valuesAt(before, names), valuesAt(after, names)) {
			changed = append(changed, path)
		}
	}
	return changed
}

func valuesAt(value any, path []string) []any {
	if value != nil && len(path) == 0 {
		return []any{value}
	}
	var values []any
	switch value := value.(type) {
	case map[string]any:
		values = valuesAt(value[path[0]], path[1:])
	case []any:
		for _, element := range value {
			values = append(values, valuesAt(element, path)...)
		}
	}
	return values
}
