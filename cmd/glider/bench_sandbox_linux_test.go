package main

import (
	"os"
	"strconv"
	"testing"
	"time"
)

// BenchmarkSandbox is a task with many checks that do nothing, against the same with the sandbox off.
func BenchmarkSandbox(b *testing.B) {
	const commands = 40
	self, err := os.Executable()
	if err != nil {
		b.Fatal(err)
	}
	for name, variable := range map[string]string{"namespaces": "", "alone": "NO_NAMESPACES=1"} {
		b.Run(name, func(b *testing.B) {
			w := newWorkbench(b, 20)
			// The machine's own PATH has the toolchains that a user's has.
			w.env = append(w.env, "PATH="+w.dir+"/bin:"+os.Getenv("PATH"))
			w.sh("mkdir .glider; seq " + strconv.Itoa(commands-1) + ` | sed 's/.*/  - true &/; 1i checks:' > ~/checks`)
			drain := func(mode string) time.Duration {
				w.sh("(cat ~/checks; echo 'sandbox: " + mode + "') > .glider/config.yaml; git add -A; git commit -qm Mode")
				id := w.run("glider", "queue", "add", "--adapter", "shell", "--allow", "a", "date +%N > a")
				defer w.run("glider", "reject", id)
				return timed(func() {
					w.sh(variable + " BECOME=" + w.program("glider") + " " + self + " work --drain")
				})
			}
			var added []time.Duration
			var confined time.Duration
			compare(b, 7, func() time.Duration {
				confined = drain("required")
				return confined
			}, func() time.Duration {
				plain := drain("off")
				added = append(added, (confined-plain)/commands)
				return plain
			})
			b.ReportMetric(median(added).Seconds()*1000, "added-ms/command")
		})
	}
}
