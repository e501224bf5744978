package hermetic

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glider/internal/lib/durable"
)

// carryTrust has direnv and mise trust in the worktree what the user has them trust in a checkout.
func (e *Enclosure) carryTrust(users *Environment) {
	for _, allowed := range users.existing("$XDG_DATA_HOME/direnv/allow") {
		e.carryDirenv(allowed)
	}
	trusted := filepath.SplitList(e.Get("MISE_TRUSTED_CONFIG_PATHS"))
	for _, folder := range users.existing("$MISE_STATE_DIR/trusted-configs, $XDG_STATE_HOME/mise/trusted-configs") {
		for _, link := range glob(folder, "*") {
			target, _ := os.Readlink(link)
			if checkout, inside := e.place.locate(target); checkout != "" {
				trusted = append(trusted, filepath.Join(e.place.Worktree, inside))
			}
		}
	}
	if len(trusted) > 0 {
		e.Set("MISE_TRUSTED_CONFIG_PATHS", strings.Join(slices.Compact(trusted), ":"))
	}
	// It would climb to the user's own config, and take that for a stranger's.
	e.Set("MISE_CEILING_PATHS", filepath.Dir(e.place.Worktree))
}

// carryDirenv goes through direnv's records. Each holds a file's path, and is named for that and the file's content.
func (e *Enclosure) carryDirenv(allowed string) {
	for _, record := range glob(allowed, "*") {
		written, _ := os.ReadFile(record)
		users := strings.TrimSpace(string(written))
		checkout, inside := e.place.locate(users)
		if checkout == "" {
			continue
		}
		own := filepath.Join(e.place.Worktree, inside)
		if info, err := os.Lstat(own); err != nil || !info.Mode().IsRegular() || info.Size() > maxSettings {
			continue
		}
		content, err := os.ReadFile(own)
		if err == nil && durable.Exists(filepath.Join(allowed, direnvName(users, content))) {
			e.home.write(filepath.Join(".local/share/direnv/allow", direnvName(own, content)), own+"\n")
		}
	}
}

func direnvName(path string, content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(append([]byte(path+"\n"), content...)))
}
