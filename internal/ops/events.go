package ops

import (
	"context"
	"time"

	"glider/internal/data/events"
)

// Events shows the events after a cursor, or all for "". With follow it goes on until ctx ends.
func (c *Client) Events(
	ctx context.Context, after events.Cursor, follow bool, show func(events.Event) error,
) (err error) {
	const pollInterval = 100 * time.Millisecond
	for {
		if after, err = c.p.Store.Events().Read(after, show); err != nil || !follow {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollInterval):
		}
	}
}
