package main

import (
	"os"

	"glider/internal/engine/runner"
)

// The tests' models are scripts, so they run on a machine with no sandbox too. A test of that machine sets NO_LANDLOCK.
func init() { runner.ModelsAreStandIns = os.Getenv("NO_LANDLOCK") == "" }
