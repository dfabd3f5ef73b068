package openstack

// Start afresh.
//go:generate find . -name zz_* -delete
//go:generate rm -rf package/crds

// Types and controllers.
//go:generate go run ./cmd/generator

// Deep-copy methods and CRDs.
//go:generate go tool controller-gen object:headerFile=hack/boilerplate.go.txt crd:allowDangerousTypes=true paths=./apis/... output:crd:dir=package/crds

// The methods of a managed resource, and reference resolvers.
//go:generate go tool angryjet generate-methodsets --header-file=hack/boilerplate.go.txt ./apis/...

// The fields that force a replacement.
//go:generate go run ./cmd/immutable
