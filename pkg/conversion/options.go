package conversion

// Options adjust a conversion.
type Options struct {
	// Hooks are the provider's functions for the plans' hook steps.
	Hooks []Hook
	// APIServer says that the caller is a Kubernetes API server.
	APIServer bool
}

// Option sets one of the [Options].
type Option func(*Options)

// WithHooks supplies functions for hook steps.
func WithHooks(hooks ...Hook) Option {
	return func(o *Options) { o.Hooks = append(o.Hooks, hooks...) }
}

// ForAPIServer adds the rules that server-side apply needs. To work out who
// owns a field, the API server converts pruned objects that have lost their
// annotation; without these rules it would then delete moved values. Package
// webhook sets it by itself.
func ForAPIServer() Option {
	return func(o *Options) { o.APIServer = true }
}

// NewOptions applies the options to the defaults.
func NewOptions(options ...Option) Options {
	if len(options) == 0 {
		return Options{}
	}
	var applied Options
	for _, option := range options {
		option(&applied)
	}
	return applied
}
