package worker_test

import (
	"testing"

	"glider/internal/testkit/testproject"
	"glider/queue"
)

func TestMain(m *testing.M) { testproject.Main(m) }

func TestADrainRunsAQueuedTaskToItsVerdict(t *testing.T) {
	p := testproject.New(t, "mkdir .glider; echo 'checks: [test -e a]' > .glider/config.yaml")
	p.Want(p.Run("touch a", "a"), queue.Ready, "")
	p.Want(p.Run("touch b", "b"), queue.Failed, queue.ReasonChecksFailed)
}
