package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	neturl "net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/rules/secrets"
	"glider/queue"
)

// borrowObjects gives gitDir an object store of its own that can read the one in lender.
func borrowObjects(gitDir, lender string) error {
	info := filepath.Join(gitDir, "objects", "info")
	if err := os.MkdirAll(info, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(info, "alternates"), []byte(filepath.Join(lender, "objects")+"\n"), 0o666)
}

// InitPrivate makes a git dir, detached at head, that reads this repository's objects and shares nothing else.
// Commits, stashes, branches and config changes made through it stay in it.
func (r *Repo) InitPrivate(gitDir string, head queue.Commit) error {
	settings, err := r.Settings()
	if err != nil {
		return err
	}
	config := privateConfig(settings, r.ObjectFormat, r.Dir(), keylessFilters(settings, gitDir))
	files := map[string]string{"HEAD": string(head) + "\n", "config": config}
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		if content, err := os.ReadFile(filepath.Join(r.Common, name)); err == nil {
			files[name] = string(content)
		}
	}
	err = borrowObjects(gitDir, r.Common)
	for _, folder := range []string{"refs", "info", "hooks"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(gitDir, folder), 0o777))
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(gitDir, name), []byte(content), 0o666))
	}
	return errors.Join(err, r.lendDecrypted(context.Background(), gitDir, head))
}

// Without these, files would look changed to the delegate that look clean to Glider.
var sharedSettings = []string{
	"core.autocrlf", "core.eol", "core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode",
	"core.excludesfile", "core.attributesfile", "user.name", "user.email",
}

var configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func privateConfig(settings Settings, objectFormat, dir string, overrides Settings) string {
	values := Settings{
		"core.repositoryformatversion": "0", "core.bare": "false", "core.fsmonitor": "false", "core.logallrefupdates": "true",
		"user.name": "Glider delegate", "user.email": "delegate@localhost",
		"commit.gpgsign": "false", "tag.gpgsign": "false", "gc.auto": "0", "maintenance.auto": "false",
	}
	if objectFormat != "sha1" {
		values["core.repositoryformatversion"], values["extensions.objectformat"] = "1", objectFormat
	}
	for key, value := range settings {
		if slices.Contains(sharedSettings, key) || strings.HasPrefix(key, "filter.") {
			values[key] = value
		}
	}
	maps.Copy(values, lazyFetching(settings, dir))
	maps.Copy(values, overrides)
	var config strings.Builder
	for _, key := range slices.Sorted(maps.Keys(values)) {
		config.WriteString(configEntry(key, values[key]))
	}
	return config.String()
}

func configEntry(key, value string) string {
	dot := strings.LastIndexByte(key, '.')
	section, subsection, nested := strings.Cut(key[:dot], ".")
	if nested {
		section += ` "` + configEscapes.Replace(subsection) + `"`
	}
	return fmt.Sprintf("[%s]\n\t%s = \"%s\"\n", section, key[dot+1:], configEscapes.Replace(value))
}

// lazyFetching returns what git needs to fetch the objects that a partial clone lacks.
// It fetches them into its own store, and cannot push.
func lazyFetching(settings Settings, dir string) Settings {
	needed := Settings{}
	for key, url := range settings {
		remote, isURL := strings.CutSuffix(key, ".url")
		if !isURL || !settings.IsTrue(remote+".promisor") && remote != "remote."+settings.Get("extensions.partialclone") {
			continue
		}
		if !strings.Contains(url, ":") && !filepath.IsAbs(url) {
			url = filepath.Join(dir, url)
		}
		needed[key], needed[remote+".promisor"], needed[remote+".pushurl"] = url, "true", os.DevNull
	}
	if len(needed) == 0 {
		return nil
	}
	for key, value := range settings {
		section, _, _ := strings.Cut(key, ".")
		if slices.Contains([]string{"http", "credential", "url", "protocol"}, section) || key == "core.sshcommand" {
			needed[key] = value
		}
	}
	// Commands read this config, so it has no login.
	for key, value := range needed {
		if address, err := neturl.Parse(value); err == nil && address.User != nil && strings.HasPrefix(value, "http") {
			address.User = nil
			needed[key] = address.String()
		}
		if _, hasLogin := secrets.InGitConfig(key + " " + needed[key]); hasLogin {
			delete(needed, key)
		}
	}
	return needed
}
