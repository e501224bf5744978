package tasks

import (
	"slices"
	"strings"
	"unicode/utf8"

	"glider/internal/lib/advice"
	"glider/internal/lib/fault"
	"glider/internal/proc/adapter"
	"glider/internal/rules/items"
	"glider/queue"
	"glider/verify"
)

// hasMark reports whether the request has a place for an item.
func hasMark(r queue.Request) bool {
	paths := slices.Concat(r.AllowedPaths, r.DeniedPaths)
	return slices.ContainsFunc(slices.Concat([]string{r.Prompt, r.Subject, r.MustFailFirst}, r.Checks, r.Context),
		items.HasMark) || slices.ContainsFunc(paths, func(path verify.Pattern) bool { return items.HasMark(string(path)) })
}

// fillItem comes once the agent is settled, so that no item can name one, and before the routes, which have to see it.
func (a *adder) fillItem() (err error) {
	if a.item == "" {
		return nil
	}
	if !utf8.ValidString(a.item) || strings.ContainsRune(a.item, 0) {
		return fault.New(fault.Usage, "it is not text").Next("leave that item out")
	}
	a.unfilledPrompt = a.Prompt
	a.Prompt, a.Subject = items.InText(a.Prompt, a.item), items.InText(a.Subject, a.item)
	if a.AllowedPaths, err = fillAll(a.AllowedPaths, a.item, items.InPath); err != nil {
		return err
	}
	if a.DeniedPaths, err = fillAll(a.DeniedPaths, a.item, items.InPath); err != nil {
		return err
	}
	if a.Context, err = fillAll(a.Context, a.item, items.InPath); err != nil {
		return err
	}
	if a.Checks, err = fillAll(a.Checks, a.item, items.InScript); err != nil {
		return err
	}
	a.MustFailFirst, err = items.InScript(a.MustFailFirst, a.item)
	return err
}

// fillScript fills the prompt in again if any of the task's adapters would run it.
func (a *adder) fillScript() (err error) {
	if a.item == "" {
		return nil
	}
	if slices.ContainsFunc(slices.Concat([]string{a.Adapter}, a.Fallback, a.BestOf), adapter.IsShell) {
		if a.Prompt, err = items.InScript(a.unfilledPrompt, a.item); err != nil {
			return err
		}
	}
	return checkPrompt(a.Prompt, a.Agent)
}

// mustNotOpenProtected holds a path that a glob has led to to the rule for globs.
func (a *adder) mustNotOpenProtected() error {
	if !a.isMatch || a.ReadOnly {
		return nil
	}
	scope := a.p.Config.ScopeOf(queue.Request{AllowedPaths: []verify.Pattern{"**"}, DeniedPaths: a.DeniedPaths})
	for _, written := range a.draft.AllowedPaths {
		filled, _ := items.InPath(written, a.item) // fillItem has refused what does not fit
		pattern, _ := verify.ParsePattern(string(filled))
		if !items.HasMark(string(written)) || pattern.IsGlob() {
			continue
		}
		// A name below it is protected if it is, and not if it only has something protected inside.
		violations := scope.Judge([]verify.Change{{Path: verify.Path(pattern) + "/-", After: verify.File}}, nil)
		if len(violations) > 0 && violations[0].Cause == verify.ProtectedPath {
			return fault.New(fault.Usage, "%s is protected, and a glob never opens a protected path", pattern).
				Next("narrow %s, or name the items %s", advice.Each,
					advice.Either{Shell: "with --each-line", Elsewhere: "in a list"})
		}
	}
	return nil
}

func fillAll[S, T ~string](written []S, item string, fill func(T, string) (T, error)) (all []S, _ error) {
	for _, one := range written {
		filled, err := fill(T(one), item)
		if err != nil {
			return nil, err
		}
		all = append(all, S(filled))
	}
	return all, nil
}
