package upjet

// The fields that force a replacement in the Terraform provider as it is today.
//go:generate go run ./cmd/immutable

// Delete only what is written again. Upjet writes just the newest version's types, and
// angryjet cannot load an old version's package without its zz_generated.managed.go.
//go:generate find apis ( -name zz_generated.conversion_* -o -name zz_generated.resolvers.go ) -delete
//go:generate find internal/controller -name zz_* -delete
//go:generate rm -rf package/crds

// Types and controllers.
//go:generate go run ./cmd/generator

// Take the fields that the lock names out of initProvider.
//go:generate go tool convgen prune --apis apis --lock config/convgen.lock --immutable config/immutable.yaml

// Deep-copy methods and CRDs.
//go:generate go tool controller-gen object:headerFile=hack/boilerplate.go.txt crd:allowDangerousTypes=true paths=./apis/... output:crd:dir=package/crds

// The methods of a managed resource, and reference resolvers.
//go:generate go tool angryjet generate-methodsets --header-file=hack/boilerplate.go.txt ./apis/...

// Conversions and their tests, the immutable fields, and what the CRDs need of both.
//go:generate go tool convgen generate --apis apis --header-file hack/boilerplate.go.txt --stamp --immutable config/immutable.yaml
