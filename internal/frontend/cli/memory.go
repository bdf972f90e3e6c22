package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default Go lets the heap grow to twice its live size. That is cheap for a small heap,
// but doubles the cost of a large diff. Above smallHeap, it may grow by largeHeapPercent only.
const (
	smallHeap        = 16 << 20
	largeHeapPercent = 20
)

// paceCollector adjusts the garbage collector to the live heap after each collection. GOGC turns it off.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	var adjust func(struct{})
	adjust = func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(collectorPercent(live[0].Value.Uint64()))
		// Nothing refers to this object, so the next collection runs its cleanup.
		runtime.AddCleanup(new(*int), adjust, struct{}{})
	}
	runtime.AddCleanup(new(*int), adjust, struct{}{})
}

// collectorPercent allows smallHeap bytes of growth, but no more than doubling and no less than largeHeapPercent.
func collectorPercent(live uint64) int {
	return int(min(100, max(largeHeapPercent, 100*smallHeap/max(live, 1))))
}
