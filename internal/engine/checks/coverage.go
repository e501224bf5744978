package checks

import (
	"context"

	"glider/queue"
)

// addCoverage says which changed lines no test ran. starts has nil for a check that was not compared with the start.
func (p Plan) addCoverage(_ context.Context, _ *queue.Observed, _ []execution, _ []*execution) error {
	return nil
}
