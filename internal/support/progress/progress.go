// Package progress shows how far a long command has come.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// Meter counts finished work. On a terminal it is a bar; elsewhere it writes a
// line now and then, which suits a CI log. It is safe for concurrent use.
type Meter struct {
	mutex       sync.Mutex
	out         io.Writer
	what        string
	done, total int
	onTerminal  bool
	lastShown   time.Time
}

const (
	barWidth     = 30
	barInterval  = 100 * time.Millisecond
	lineInterval = 10 * time.Second
	clearLine    = "\r\x1b[K"
)

// New starts a meter.
func New(out io.Writer, what string, total int) *Meter {
	file, isFile := out.(*os.File)
	onTerminal := isFile && term.IsTerminal(int(file.Fd()))
	return &Meter{out: out, what: what, total: total, onTerminal: onTerminal, lastShown: time.Now()}
}

// Add counts more work as done. The total grows if it was too low.
func (m *Meter) Add(count int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.done += count
	m.total = max(m.total, m.done, 1)
	switch waited := time.Since(m.lastShown); {
	case m.onTerminal && waited >= barInterval:
		bar := strings.Repeat("=", barWidth*m.done/m.total)
		fmt.Fprintf(m.out, "%s%s [%-*s] %d of %d", clearLine, m.what, barWidth, bar, m.done, m.total)
	case waited >= lineInterval:
		fmt.Fprintf(m.out, "%s: %d of %d\n", m.what, m.done, m.total)
	default:
		return
	}
	m.lastShown = time.Now()
}

// Finish takes the bar away.
func (m *Meter) Finish() {
	if m.onTerminal {
		fmt.Fprint(m.out, clearLine)
	}
}
