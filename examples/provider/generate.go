package provider

// Stale resolvers would keep the API packages from loading.
//go:generate find apis -name zz_generated.resolvers.go -delete

// Deep-copy methods and CRDs.
//go:generate go tool controller-gen object:headerFile=hack/boilerplate.go.txt crd:allowDangerousTypes=true paths=./apis/... output:crd:dir=package/crds

// The methods of a managed resource, and reference resolvers.
//go:generate go tool angryjet generate-methodsets --header-file=hack/boilerplate.go.txt ./apis/...

// Those resolvers import each other's groups. Upjet's tool rewrites them to use internal/apis.
//go:generate go tool resolver --apiGroupSuffix=example.convgen.dev --apiResolverPackage=github.com/convgen/convgen/examples/provider/internal/apis --ignoreLoadErrors --pattern=./apis/...

// Conversions, their webhook and their tests, and the conversion setting in the CRDs.
//go:generate go tool convgen generate --crds package/crds --apis apis --out internal/conversions --header-file hack/boilerplate.go.txt --stamp
