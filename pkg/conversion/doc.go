// Package conversion converts Kubernetes objects between the versions of their
// CRD by running a plan.
//
// A [Plan] holds a [Hop] for each pair of neighbouring versions, and a hop
// holds steps. Each step works in both directions: up, towards the newer
// version, and down. What a direction cannot express, it leaves in the
// object's convgen.dev/preserved annotation for the opposite one.
//
// Conversions keep six laws:
//
//  1. There and back gives the same object, apart from the annotation.
//  2. Moving a value from initProvider to forProvider does not change what
//     upjet merges from the two. The external name stands for the same ID, and
//     the management policies allow no more.
//  3. The result has the target's types, and no field that it would prune.
//  4. What was changed or deleted between two conversions stays so.
//  5. Stored data always converts, unless the annotation would be too large.
//  6. The same input gives the same bytes, and nothing is shared with it.
//
// Package migration makes plans, and `convgen generate` embeds them in a provider.
package conversion
