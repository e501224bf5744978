package testdiff

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
)

// generated reads as head, the parts from 0 to before n, and tail. It holds one part at a time.
func generated(head string, n int, part func(int) string, tail string) io.Reader {
	return io.MultiReader(strings.NewReader(head), &parts{n: n, part: part}, strings.NewReader(tail))
}

type parts struct {
	strings.Reader

	next, n int
	part    func(int) string
}

func (p *parts) Read(into []byte) (int, error) {
	if p.Len() == 0 && p.next < p.n {
		p.Reset(p.part(p.next))
		p.next++
	}
	return p.Reader.Read(into)
}

// heapMeter notes the largest heap that it sees while it is read.
type heapMeter struct {
	from       io.Reader
	unseen     int
	mostInHeap uint64
}

func (w *heapMeter) Read(into []byte) (int, error) {
	n, err := w.from.Read(into)
	w.unseen += n
	if w.unseen > 1<<20 || err != nil {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		w.mostInHeap = max(w.mostInHeap, stats.HeapAlloc)
		w.unseen = 0
	}
	return n, err
}

// BenchmarkMemory gives the peak of the heap while 200 MB of results are read.
func BenchmarkMemory(b *testing.B) {
	const n = 200_000
	filler := strings.Repeat("INFO the server answered a request for /cart in 3 ms, as it should\n", 14)
	same := func(int) string { return filler }
	report := func(r io.Reader) (run Run) {
		if err := run.AddJUnit(r); err != nil {
			b.Error(err)
		}
		return run
	}
	for _, c := range []struct {
		name, head, tail string
		part             func(int) string
		read             func(io.Reader) Run
	}{
		{"text", `<testsuite><testcase name="a"><system-out>`, `</system-out></testcase></testsuite>`, same, report},
		{"attribute", `<testsuite><testcase name="a"><error message="`, `"/></testcase></testsuite>`, same, report},
		{"tests", `<testsuite>`, `</testsuite>`, func(i int) string {
			return fmt.Sprintf(`<testcase classname="C%d" name="t%d"><system-out>%s</system-out></testcase>`, i/50, i, filler)
		}, report},
		{"output", "", "", func(i int) string { return fmt.Sprintf("ok %d - t%[1]d\n%s", i, filler) }, ReadOutput},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				runtime.GC()
				input := &heapMeter{from: generated(c.head, n, c.part, c.tail)}
				if c.read(input).Ran() == 0 {
					b.Error("no test was read")
				}
				b.ReportMetric(float64(input.mostInHeap>>20), "peak-MiB")
			}
		})
	}
}
