package githooks

import (
	"context"
	"maps"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/internal/proc/git"
	"glider/internal/rules/secrets"
)

var (
	// hookSetting is one that hooks and their tools read without naming it.
	hookSetting = text.Pattern(`^(hooks?|secrets|gitleaks|gerrit|trailer|i18n)\.|` +
		`^(core\.(commentchar|whitespace)|commit\.cleanup|format\.signoff|branch\..*\.description)$`)
	// closedSetting would change how git works in the sandbox, or may lead to a login.
	closedSetting = text.Pattern(`^(core|extensions|include|includeif|credential|http|url|filter|gpg)\.|\.gpgsign$|` +
		`(token|password|pass|secret|key)$`)
)

// findInConfig finds the hooks that git's config has, and the settings that any hook may read.
func (h *Hooks) findInConfig(ctx context.Context) error {
	repo := h.r.Project.Repo
	last, err := repo.Settings()
	if err != nil {
		return err
	}
	definesHook := func(key string) bool { return strings.HasPrefix(key, "hook.") && strings.HasSuffix(key, ".command") }
	if len(h.scripts) == 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(last)), definesHook) {
		return nil
	}
	all, err := repo.EverySetting(ctx)
	if err != nil {
		return err
	}
	for _, event := range events {
		commands, err := git.ConfiguredHooks(ctx, all, string(event))
		if err != nil {
			return err
		}
		for _, command := range commands {
			h.add(event, script{text: command})
		}
	}
	named := strings.ToLower(h.text())
	h.settings = slices.DeleteFunc(all, func(s git.Setting) bool { return !mayRead(s, named) })
	if h.folder != usualFolder || last.Get("core.hookspath") != "" {
		h.settings = append(h.settings, git.Setting{Key: "core.hookspath", Value: string(h.folder)})
	}
	return nil
}

// mayRead takes the text of the hooks in lower case.
func mayRead(s git.Setting, hooks string) bool {
	if strings.HasPrefix(s.Key, "hook.") {
		return true
	}
	if _, hasLogin := secrets.InGitConfig(s.Key + " " + s.Value); hasLogin {
		return false
	}
	isNamed := strings.Contains(hooks, strings.ToLower(s.Key))
	return hookSetting().MatchString(s.Key) || isNamed && !closedSetting().MatchString(s.Key)
}
