package fix

import (
	"flag"
	"testing"
)

// TestMain seeds the property tests, unless the command line does.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
