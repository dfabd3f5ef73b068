package externalname_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/crossplane/upjet/v2/pkg/config"

	"github.com/convgen/convgen/internal/testkit"
	"github.com/convgen/convgen/pkg/externalname"
)

const (
	subscription  = "/subscriptions/{{ .setup.configuration.subscription_id }}"
	resourceGroup = subscription + "/resourceGroups/{{ .parameters.resource_group_name }}/providers"
	inGroup       = "/subscriptions/0f3c/resourceGroups/prod/providers"
	regionAccount = ":{{ .setup.configuration.region }}:{{ .setup.client_metadata.account_id }}:"
	arn           = "arn:{{ .setup.client_metadata.partition }}:"
)

// shapes are how provider-upjet-aws and provider-upjet-azure form IDs. The values are in the order of the variables.
var shapes = map[string]struct {
	template string
	values   []string
	// needsKnown says that the ID alone is ambiguous.
	needsKnown bool
}{
	"aws_amplify_branch":                    {"{{ .parameters.app_id }}/{{ .external_name }}", []string{"d2ypk4k47z8u6", "feature/login"}, true},
	"aws_app_cookie_stickiness_policy":      {"{{ .parameters.load_balancer }}:{{ .parameters.lb_port }}:{{ .external_name }}", []string{"front", "443", "sticky"}, false},
	"aws_appautoscaling_policy":             {"{{ .parameters.service_namespace }}/{{ .parameters.resource_id }}/{{ .parameters.scalable_dimension }}/{{ .external_name }}", []string{"dynamodb", "table/orders", "dynamodb:table:ReadCapacityUnits", "reads"}, true},
	"aws_apprunner_custom_domain":           {"{{ .external_name }},{{ .parameters.service_arn }}", []string{"example.org", "arn:aws:apprunner:eu-west-1:123456789012:service/shop/8fe1"}, false},
	"aws_appstream_user_stack_association":  {"{{ .parameters.user_name }}/{{ .parameters.authentication_type }}/{{ .parameters.stack_name }}/", []string{"ops@example.org", "USERPOOL", "desk"}, false},
	"aws_appsync_datasource":                {"{{ .parameters.api_id }}-{{ .external_name }}", []string{"k3j2h4", "orders-table"}, true},
	"aws_budgets_budget":                    {"{{ .setup.client_metadata.account_id }}:{{ .external_name }}", []string{"123456789012", "monthly"}, false},
	"aws_cloud9_environment_membership":     {"{{ .parameters.environment_id }}#{{ .parameters.user_arn }}", []string{"8d99", "arn:aws:iam::123456789012:user/ops"}, false},
	"aws_cloudformation_stack":              {arn + "cloudformation" + regionAccount + "stack/{{ .parameters.name }}/{{ .external_name }}", []string{"aws", "eu-west-1", "123456789012", "network", "5b91-4a"}, false},
	"aws_codepipeline_webhook":              {arn + "codepipeline" + regionAccount + "webhook:{{ .external_name }}", []string{"aws-cn", "cn-north-1", "123456789012", "push"}, false},
	"aws_connect_bot_association":           {"{{ .parameters.instance_id }}:{{ (index .parameters.lex_bot 0).name }}:{{ (index .parameters.lex_bot 0).lex_region }}", []string{"aa11", "greeter", "us-west-2"}, false},
	"aws_ec2_local_gateway_route":           {"{{ .parameters.local_gateway_route_table_id }}_{{ .parameters.destination_cidr_block }}", []string{"lgw-rtb-12", "172.16.0.0/16"}, false},
	"aws_ecs_service":                       {arn + "ecs" + regionAccount + "service/{{ .parameters.cluster }}/{{ .external_name }}", []string{"aws", "us-east-1", "123456789012", "main", "web"}, false},
	"aws_ecs_task_set":                      {"{{ .external_name }},{{ .parameters.service }},{{ .parameters.cluster }}", []string{"ecs-svc/7177", "web", "main"}, false},
	"aws_eks_access_entry":                  {"{{ .parameters.cluster_name }}:{{ .parameters.principal_arn }}", []string{"main", "arn:aws:iam::123456789012:role/admin"}, true},
	"aws_glue_catalog_table":                {"{{ .parameters.catalog_id }}:{{ .parameters.database_name }}:{{ .external_name }}", []string{"123456789012", "lake", "events"}, false},
	"aws_iam_role_policy":                   {"{{ .parameters.role }}:{{ .external_name }}", []string{"deployer", "read-only"}, false},
	"aws_lambda_alias":                      {arn + "lambda" + regionAccount + "function:{{ .parameters.function_name }}:{{ .external_name }}", []string{"aws", "eu-central-1", "123456789012", "resize", "live"}, false},
	"aws_networkfirewall_rule_group":        {arn + "network-firewall" + regionAccount + "{{ .parameters.type | ToLower }}-rulegroup/{{ .external_name }}", []string{"aws", "eu-west-1", "123456789012", "STATEFUL", "egress"}, false},
	"aws_opensearchserverless_security":     {"{{ .parameters.type }}/{{ .setup.client_metadata.account_id }}/{{ .external_name }}", []string{"saml", "123456789012", "sso"}, false},
	"azurerm_resource_group":                {subscription + "/resourceGroups/{{ .external_name }}", []string{"0f3c", "Prod"}, false},
	"azurerm_kusto_cluster":                 {resourceGroup + "/Microsoft.Kusto/clusters/{{ .external_name }}", []string{"0f3c", "prod", "logs"}, false},
	"azurerm_eventhub_namespace":            {resourceGroup + "/Microsoft.EventHub/namespaces/{{ .external_name }}", []string{"0f3c", "providers", "namespaces"}, false},
	"azurerm_automation_schedule":           {resourceGroup + "/Microsoft.Automation/automationAccounts/{{ .parameters.automation_account_name }}/schedules/{{ .external_name }}", []string{"0f3c", "prod", "ops", "each night"}, false},
	"azurerm_cosmosdb_cassandra_keyspace":   {resourceGroup + "/Microsoft.DocumentDB/databaseAccounts/{{ .parameters.account_name }}/cassandraKeyspaces/{{ .external_name }}", []string{"0f3c", "prod", "shop", "carts"}, false},
	"azurerm_iothub_consumer_group":         {resourceGroup + "/Microsoft.Devices/iotHubs/{{ .parameters.iothub_name }}/eventHubEndpoints/{{ .parameters.eventhub_endpoint_name }}/consumerGroups/{{ .external_name }}", []string{"0f3c", "prod", "hub", "events", "$Default"}, false},
	"azurerm_lb_nat_rule":                   {"{{ .parameters.loadbalancer_id }}/inboundNatRules/{{ .external_name }}", []string{inGroup + "/Microsoft.Network/loadBalancers/front", "ssh"}, false},
	"azurerm_data_factory_dataset_postgres": {"{{ .parameters.data_factory_id }}/datasets/{{ .external_name }}", []string{inGroup + "/Microsoft.DataFactory/factories/etl", "orders"}, false},
	"azurerm_sentinel_data_connector_iot":   {"{{ .parameters.log_analytics_workspace_id }}/providers/Microsoft.SecurityInsights/dataConnectors/{{ .external_name }}", []string{inGroup + "/Microsoft.OperationalInsights/workspaces/soc", "iot"}, false},
	"azurerm_databricks_root_dbfs_key":      {"{{ .parameters.workspace_id }}", []string{inGroup + "/Microsoft.Databricks/workspaces/ml"}, false},
}

func TestRealShapesRoundTripAndAgreeWithUpjet(t *testing.T) {
	for resource, shape := range shapes {
		t.Run(resource, func(t *testing.T) {
			template, values := externalname.MustCompile(shape.template), externalname.Values{}
			for i, v := range template.Variables() {
				values[v] = shape.values[i]
			}
			id, err := template.Build(values)
			testkit.Must(t, err)
			if want := buildByUpjet(t, template, values); id != want {
				t.Fatalf("built %q, and upjet %q", id, want)
			}
			known := maps.Clone(values)
			if delete(known, externalname.Name); values[externalname.Name] == "" {
				values[externalname.Name] = id
			}
			if parsed, err := template.Parse(id, known); !maps.Equal(parsed, values) {
				t.Errorf("with the parameters, %q gave %v (%v)", id, parsed, err)
			}
			parsed, err := template.Parse(id, nil)
			if shape.needsKnown {
				wantCause(t, err, externalname.ErrAmbiguous)
				return
			}
			testkit.Must(t, err)
			if again, err := template.Build(parsed); again != id || parsed[externalname.Name] != values[externalname.Name] {
				t.Errorf("alone, %q gave %v, and that %q (%v)", id, parsed, again, err)
			}
			if name, err := config.GetExternalNameFromTemplated(shape.template, id); name != parsed[externalname.Name] {
				t.Errorf("the name is %q, and upjet's %q (%v)", parsed[externalname.Name], name, err)
			}
		})
	}
}

func buildByUpjet(t *testing.T, template *externalname.Template, values externalname.Values) string {
	t.Helper()
	data := testkit.Object{}
	for v, value := range values {
		names, block := strings.Split(string(v), ".")[1:], data
		for _, name := range names[:len(names)-1] {
			if block[name] == nil {
				block[name] = testkit.Object{}
			}
			if list, isItem := strings.CutSuffix(name, "[0]"); isItem {
				block[list] = []any{block[name]}
			}
			block, _ = block[name].(testkit.Object)
		}
		block[names[len(names)-1]] = value
	}
	parameters, _ := data["parameters"].(testkit.Object)
	setup, _ := data["setup"].(testkit.Object)
	id, err := config.TemplatedStringAsIdentifier("name", template.String()).GetIDFn(t.Context(), values[externalname.Name], parameters, setup)
	testkit.Must(t, err)
	return id
}
