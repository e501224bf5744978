package main

import (
	"fmt"
	"slices"
	"strings"

	"glider/internal/engine/publish"
	"glider/internal/lib/fault"
	"glider/internal/ops"
	"glider/queue"
)

// requestListener prints news, and keeps the first failure and the tasks that it was of.
type requestListener struct {
	*app

	isJSON, printsAddress bool
	code                  fault.Code
	tasks                 []queue.ID
	previews              []*publish.Preview
}

func (l *requestListener) ops() ops.RequestListener {
	return ops.RequestListener{Tell: l.tell, Progress: l.voice().Progress}
}

func (l *requestListener) tell(news publish.News) {
	for _, id := range news.Tasks {
		if !slices.Contains(l.tasks, id) {
			l.tasks = append(l.tasks, id)
		}
	}
	about := ""
	if news.Number != 0 {
		about = fmt.Sprintf("#%d: ", news.Number)
	}
	switch {
	case news.Err != nil:
		l.code = ops.FirstFailure(l.code, l.fail(fmt.Errorf("%s%w", about, news.Err)))
	case news.IsWarning:
		l.hints.Warn(about + news.Text)
	case news.Preview != nil:
		l.previews = append(l.previews, news.Preview)
		if preview := news.Preview; !l.isJSON {
			l.out.Linef("%s/%s into %s: %s", preview.Remote, preview.Branch, preview.Base, preview.Title)
			fmt.Fprintf(l.out.Verbatim(), "\n%s\n", preview.Body)
		}
	case l.isJSON:
		l.hints.Linef("%s%s", about, news.Text)
	case !l.printsAddress:
		l.out.Linef("%s%s", about, news.Text)
	case news.IsOpened:
		l.hints.Linef("%s%s", about, strings.TrimRight(strings.TrimSuffix(news.Text, news.URL), ": "))
		l.out.Linef("%s", news.URL)
	default:
		l.hints.Linef("%s%s", about, news.Text)
	}
}
