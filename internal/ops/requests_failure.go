package ops

import (
	"slices"

	"glider/internal/engine/publish"
)

// OnlyFailure returns the report's first error if nothing else came of it, for a front that answers once.
func OnlyFailure(report publish.Report) error {
	failed := slices.IndexFunc(report.News, func(news publish.News) bool { return news.Err != nil })
	if failed < 0 || slices.ContainsFunc(report.News, func(news publish.News) bool {
		return news.Err == nil && !news.IsWarning
	}) {
		return nil
	}
	return report.News[failed].Err
}
