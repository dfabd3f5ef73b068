// Package config keeps an import path that the tests in promised/ name. Use internal/format/config.
package config

import "github.com/convgen/convgen/internal/format/config"

// LoadImmutable reads a list of immutable fields.
var LoadImmutable = config.LoadImmutable
