// This program sets up a controller-runtime manager with a conversion webhook, as
// every provider does, and prints what memory it takes. It opens no connection.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"runtime"
	"runtime/debug"

	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

func main() {
	noCluster := &rest.Config{Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("there is no cluster") }}
	manager, err := ctrl.NewManager(noCluster, ctrl.Options{Metrics: server.Options{BindAddress: "0"}})
	must(err)
	must(register(manager))
	fmt.Println("ready")

	debug.FreeOSMemory()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Println(resident(), memory.HeapAlloc)

	must(convertEveryKind())
	debug.FreeOSMemory()
	fmt.Println(resident())
	runtime.KeepAlive(manager.Start) // so that all that a running manager needs is linked
}

func resident() int {
	text, err := os.ReadFile("/proc/self/statm")
	must(err)
	var size, pages int
	_, err = fmt.Sscan(string(text), &size, &pages)
	must(err)
	return pages * os.Getpagesize()
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
