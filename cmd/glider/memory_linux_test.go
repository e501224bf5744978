package main

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// BenchmarkOutputMemory compares the peak memory of the worker and the supervisor after a flood of output with that after 1 MB.
func BenchmarkOutputMemory(b *testing.B) {
	const lines = "yes 0123456789012345678901234567890123456789 | head -c "
	for name, flood := range map[string]string{"1GB": lines + "1000000000", "one-50MB-line": `yes | tr -d '\n' | head -c 50000000`} {
		b.Run(name, func(b *testing.B) {
			var small, large float64
			for b.Loop() {
				small, large = peakMemory(b, lines+"1000000"), peakMemory(b, flood)
			}
			b.ReportMetric(small, "MB-after-1MB")
			b.ReportMetric(large, "MB-after-flood")
			b.ReportMetric(large/small, "ratio")
		})
	}
}

// peakMemory has the delegate read its supervisor's peak after the flood, and a check read the worker's.
func peakMemory(b *testing.B, flood string) (megabytes float64) {
	b.Helper()
	const peakOf = `awk '/^VmHWM/ {print $2}' /proc/%s/status >> ~/open/runs`
	m := newMachine(b)
	m.sh("git commit -q --allow-empty -m Start")
	m.glider("queue", "add", "--adapter", "shell", "--read-only", flood+"; "+fmt.Sprintf(peakOf, "$PPID"),
		"--check", fmt.Sprintf(peakOf, "$(cut -d' ' -f4 /proc/$PPID/stat)"))
	m.glider("work", "--drain")
	peaks := m.runs()
	if len(peaks) != 2 {
		b.Fatalf("the peaks are %s", strings.Join(peaks, ", "))
	}
	for _, peak := range peaks {
		kilobytes, err := strconv.ParseFloat(peak, 64)
		if err != nil {
			b.Fatal(err)
		}
		megabytes += kilobytes / 1024
	}
	return megabytes
}
