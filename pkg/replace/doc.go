// Package replace lets a provider delete and create a resource anew when a field
// changes that the cloud cannot update.
//
// [Wrap] goes around a crossplane-runtime connector. It acts only for an object
// whose managementPolicies name [Action], and only when a value that it recorded
// has changed and also differs from status.atProvider. With upjet, Terraform's own
// diff must require the replacement too. In every other case it sets the condition
// [ConditionType], which names the fields and says why not.
//
// upjet's connectors need more care than Wrap alone gives: use
// [github.com/convgen/convgen/pkg/upjet.ControllerTemplate].
package replace
