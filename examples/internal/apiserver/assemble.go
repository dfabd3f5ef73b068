package apiserver

import (
	"fmt"
	"net"
	"net/url"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	extensions "k8s.io/apiextensions-apiserver/pkg/apiserver"
	extensionsoptions "k8s.io/apiextensions-apiserver/pkg/cmd/server/options"
	generatedopenapi "k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	"k8s.io/apiserver/pkg/authentication/authenticatorfactory"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	"k8s.io/apiserver/pkg/endpoints/openapi"
	generic "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/client-go/kubernetes/scheme"
)

// assemble builds the server from its parts. The stock options are of no use here:
// they look for a cluster to delegate authentication and admission to.
func assemble(listener net.Listener, certs Certs, token, etcdURL string) (*generic.GenericAPIServer, error) {
	config := generic.NewRecommendedConfig(extensions.Codecs)
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	config.ExternalAddress = listener.Addr().String()
	config.MergedResourceConfig = extensions.DefaultAPIResourceConfigSource()
	config.Authorization.Authorizer = authorizerfactory.NewAlwaysAllowAuthorizer()
	config.Authentication.Authenticator = authenticatorfactory.NewFromTokens(map[string]*user.DefaultInfo{
		token: {Name: "admin", Groups: []string{user.SystemPrivilegedGroup}},
	}, nil)
	// Without a grace period, an open watch holds up Stop for a minute.
	config.ShutdownWatchTerminationGracePeriod = time.Second
	// Server-side apply takes the schema of metadata from here.
	config.OpenAPIV3Config = generic.DefaultOpenAPIV3Config(generatedopenapi.GetOpenAPIDefinitions,
		openapi.NewDefinitionNamer(extensions.Scheme, scheme.Scheme))

	serving := options.NewSecureServingOptions().WithLoopback()
	serving.Listener = listener
	serving.ServerCert.CertKey = options.CertKey{CertFile: certs.certFile(), KeyFile: certs.keyFile()}
	if err := serving.ApplyTo(&config.SecureServing, &config.LoopbackClientConfig); err != nil {
		return nil, fmt.Errorf("configure TLS: %w", err)
	}

	codec := extensions.Codecs.LegacyCodec(apiextensionsv1.SchemeGroupVersion)
	storage := options.NewEtcdOptions(storagebackend.NewDefaultConfig("/registry", codec))
	storage.StorageConfig.Transport.ServerList = []string{etcdURL}
	if err := storage.ApplyTo(&config.Config); err != nil {
		return nil, fmt.Errorf("configure storage: %w", err)
	}

	complete := (&extensions.Config{
		GenericConfig: config,
		ExtraConfig: extensions.ExtraConfig{
			CRDRESTOptionsGetter: extensionsoptions.NewCRDRESTOptionsGetter(*storage, config.ResourceTransformers, config.StorageObjectCountTracker),
			ServiceResolver:      noServices{},
		},
	}).Complete()
	server, err := complete.New(generic.NewEmptyDelegate())
	if err != nil {
		return nil, err
	}
	return server.GenericAPIServer, nil
}

// noServices keeps the server from looking up a webhook's Service in DNS.
type noServices struct{}

func (noServices) ResolveEndpoint(namespace, name string, _ int32) (*url.URL, error) {
	return nil, fmt.Errorf("cannot reach Service %s/%s: this server calls webhooks by URL only", namespace, name)
}
