package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Sighting is a worker as it was last heard.
type Sighting struct {
	Worker
	HeardAt time.Time `json:"heard_at"`
}

// Status returns the workers that have been heard in the last few seconds, by name. It changes nothing on the server.
func Status(ctx context.Context, access Access) ([]Sighting, error) {
	access.AcceptsOpen = true // it gives the server nothing, and runs nothing that comes from it
	l, err := dial(access, func(string) {})
	if err != nil {
		return nil, err
	}
	defer l.conn.Close()
	ctx, cancel := context.WithTimeout(ctx, presenceLife)
	defer cancel()
	sightings := []Sighting{}
	presence, err := l.js.KeyValue(ctx, presenceBucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		return sightings, nil
	}
	if err != nil {
		return nil, l.explain(err)
	}
	workers, err := presence.Watch(ctx, workerKey("*"), jetstream.IgnoreDeletes())
	if err != nil {
		return nil, l.explain(err)
	}
	// A nil entry follows those that were there.
	for entry := <-workers.Updates(); entry != nil; entry = <-workers.Updates() {
		if beat := decode[Worker](entry.Value()); beat != nil {
			sightings = slices.DeleteFunc(sightings, func(earlier Sighting) bool { return earlier.ID == beat.ID })
			sightings = append(sightings, Sighting{*beat, entry.Created().UTC()})
		}
	}
	if ctx.Err() != nil {
		return nil, l.explain(ctx.Err())
	}
	slices.SortFunc(sightings, func(a, b Sighting) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return sightings, nil
}
