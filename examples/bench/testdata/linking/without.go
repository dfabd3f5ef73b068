//go:build without

package main

import (
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/conversion"
)

func register(manager ctrl.Manager) error {
	server := manager.GetWebhookServer()
	server.Register("/convert", conversion.NewWebhookHandler(manager.GetScheme(), manager.GetConverterRegistry()))
	return manager.AddReadyzCheck("conversion", server.StartedChecker())
}

func convertEveryKind() error { return nil }
