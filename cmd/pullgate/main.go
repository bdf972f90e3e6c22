// Command pullgate stands between a pull request and the main branch.
package main

import (
	"os"

	"pullgate/internal/frontend/cli"
)

func main() {
	os.Exit(cli.Main())
}
