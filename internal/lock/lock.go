// Package lock keeps an import path that the tests in promised/ name. Use internal/format/lock.
package lock

import "github.com/convgen/convgen/internal/format/lock"

// Load reads a lock.
var Load = lock.Load
