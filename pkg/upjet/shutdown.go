package upjet

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/convgen/convgen/pkg/conversion/webhook"
)

// outlastWrites keeps the webhook up for a moment after the controllers are stopped. The API server may
// still be at one of their writes, and drops the object's managedFields if it cannot convert them.
func outlastWrites(m webhook.Manager) error {
	runner, isManager := m.(manager.Manager)
	if !isManager {
		return nil
	}
	// A manager stops its webhook server only when the controllers, and so this, have returned.
	return runner.Add(manager.RunnableFunc(func(ctx context.Context) error {
		<-ctx.Done()
		time.Sleep(500 * time.Millisecond)
		return nil
	}))
}
