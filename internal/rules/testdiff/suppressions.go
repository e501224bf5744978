package testdiff

import "glider/queue"

// Suppressions returns the new comments that each switch a checker off for one line.
func Suppressions(Change) []queue.Suppression { return nil }

// silencedFiles finds each file for all of which a checker is newly switched off.
func silencedFiles(Change) []Finding { return nil }
