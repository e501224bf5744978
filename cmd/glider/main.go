// Glider hands a bounded task to a coding agent, and proves that the change stays in scope and passes its checks.
package main

import (
	"os"

	"glider/internal/supervise"
)

func main() {
	supervise.Intercept(os.Args)
	os.Exit(int(run(os.Args)))
}
