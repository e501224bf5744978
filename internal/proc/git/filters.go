package git

import (
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"glider/queue"
	"glider/verify"
)

// filterOf returns the name of the filter that a setting gives a command to, or "".
func filterOf(key, command string) string {
	step := filepath.Ext(key)
	name, isFilter := strings.CutPrefix(strings.TrimSuffix(key, step), "filter.")
	if !isFilter || command == "" || !slices.Contains([]string{".clean", ".smudge", ".process"}, step) {
		return ""
	}
	return name
}

// filters returns the names of the filters that have a command. git passes over any other.
func (s Settings) filters() (names []string) {
	for key, command := range s {
		if name := filterOf(key, command); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// HasFilters reports whether git may run a filter on any file.
func (s Settings) HasFilters() bool { return len(s.filters()) > 0 }

// HasFilter reports whether the filter has a command.
func (s Settings) HasFilter(name string) bool { return slices.Contains(s.filters(), name) }

// requiredFilters returns the settings with which git fails on a file that its clean filter fails on.
// It would otherwise store the file as it is, also when the filter's program is not installed.
func (s Settings) requiredFilters() (required []string) {
	for _, name := range s.filters() {
		if s.Get("filter."+name+".clean")+s.Get("filter."+name+".process") != "" {
			required = append(required, "filter."+name+".required=true")
		}
	}
	return required
}

// FiltersIn returns the filter that a commit's attributes name for each of the paths that has one, set up or not.
func (r *Repo) FiltersIn(
	ctx context.Context, commit queue.Commit, paths []verify.Path,
) (filters map[verify.Path]string, _ error) {
	if mayHave, err := r.mayHaveFilters(ctx, commit, paths); err != nil || !mayHave {
		return nil, err
	}
	err := r.withIndexOf(ctx, commit, func(checkout Checkout) (err error) {
		filters, err = checkout.filtersOf(ctx, paths)
		return err
	})
	return filters, err
}

// mayHaveFilters spares most repositories an index of the whole commit.
func (r *Repo) mayHaveFilters(ctx context.Context, commit queue.Commit, paths []verify.Path) (bool, error) {
	const mostAsked, largest = 500, 1 << 20
	above := map[verify.Path]bool{".gitattributes": true}
	for _, file := range paths {
		for folder := path.Dir(string(file)); folder != "."; folder = path.Dir(folder) {
			above[verify.Path(folder+"/.gitattributes")] = true
		}
	}
	own, users := r.Attributes()
	if len(above) > mostAsked || strings.Contains(string(own)+string(users), "filter=") {
		return true, nil
	}
	files, err := r.Files(ctx, commit, slices.Collect(maps.Keys(above))...)
	// git is asked about a file that cannot be read here.
	mayName := func(file Entry) bool {
		rules, err := r.ReadBlob(ctx, file.Hash, largest)
		return err != nil || strings.Contains(rules, "filter=")
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(files)), mayName), err
}

// filtersOf is FiltersIn for the index.
func (c Checkout) filtersOf(ctx context.Context, paths []verify.Path) (map[verify.Path]string, error) {
	records, err := c.git.withInput(joinRecords(paths)).records(ctx, "check-attr", "--cached", "-z", "--stdin", "filter")
	filters := map[verify.Path]string{}
	for ; len(records) >= 3; records = records[3:] {
		if isNamed(records[2]) {
			filters[verify.Path(records[0])] = records[2]
		}
	}
	return filters, err
}

// isNamed reports whether what git says of an attribute is a value of it.
func isNamed(value string) bool {
	return !slices.Contains([]string{"unspecified", "unset", "set", ""}, value)
}

// Filtered returns those of the paths on which git runs a filter.
func (c Checkout) Filtered(ctx context.Context, paths []verify.Path) (filtered []verify.Path, err error) {
	settings, err := c.repo.Settings()
	names := settings.filters()
	if err != nil || len(names) == 0 || len(paths) == 0 {
		return nil, err
	}
	records, err := c.git.withInput(joinRecords(paths)).records(ctx, "check-attr", "-z", "--stdin", "filter")
	for ; len(records) >= 3; records = records[3:] {
		if slices.Contains(names, records[2]) {
			filtered = append(filtered, verify.Path(records[0]))
		}
	}
	return filtered, err
}

// Unfiltered returns the checkout with every filter turned off.
func (c Checkout) Unfiltered() (Checkout, error) {
	settings, err := c.repo.Settings()
	for _, name := range settings.filters() {
		key := "filter." + name
		c.git = c.git.withConfig(key+".clean=", key+".smudge=", key+".process=", key+".required=false")
	}
	return c, err
}

// TouchAttributes reports whether any of the changes can alter how git stores or writes other files.
func TouchAttributes(changes []Change) bool {
	return slices.ContainsFunc(changes, func(change Change) bool {
		return path.Base(string(change.Path)) == ".gitattributes"
	})
}

// StoredDifferently returns those of the paths that one commit holds in a filtered or re-encoded form,
// which the other's attributes would not undo, or without the filter that those ask for.
func (r *Repo) StoredDifferently(
	ctx context.Context, stored, other queue.Commit, paths []verify.Path,
) ([]verify.Path, error) {
	changes, err := r.Changes(ctx, stored, other)
	if err != nil || !TouchAttributes(changes) {
		return nil, err
	}
	before, beforeErr := r.conversionsIn(ctx, stored, paths)
	after, afterErr := r.conversionsIn(ctx, other, paths)
	if err := errors.Join(beforeErr, afterErr); err != nil || len(before) != len(after) {
		return nil, err
	}
	var differing []verify.Path
	for i := 0; i+2 < len(before); i += 3 {
		gainsFilter := before[i+1] == "filter" && isNamed(after[i+2])
		if before[i+2] != after[i+2] && (isNamed(before[i+2]) || gainsFilter) {
			differing = append(differing, verify.Path(before[i]))
		}
	}
	return slices.Compact(differing), nil
}

// IsFiltered reports whether the commit's attributes give the path a filter.
func (r *Repo) IsFiltered(ctx context.Context, commit queue.Commit, path verify.Path) (bool, error) {
	records, err := r.conversionsIn(ctx, commit, []verify.Path{path})
	return len(records) > 2 && records[2] != "unspecified" && records[2] != "unset", err
}

// conversionsIn returns git's records of a path, an attribute and its value.
func (r *Repo) conversionsIn(ctx context.Context, commit queue.Commit, paths []verify.Path) ([]string, error) {
	return r.attributesIn(ctx, commit, paths, "filter", "working-tree-encoding")
}

// Switch returns, for each of the paths of which the commit's attributes say so, whether the attribute is on or off.
func (r *Repo) Switch(
	ctx context.Context, commit queue.Commit, attribute string, paths []verify.Path,
) (map[verify.Path]bool, error) {
	records, err := r.attributesIn(ctx, commit, paths, attribute)
	isOn := map[verify.Path]bool{}
	for ; len(records) >= 3; records = records[3:] {
		if value := records[2]; value != "unspecified" {
			isOn[verify.Path(records[0])] = value != "unset" && value != "false"
		}
	}
	return isOn, err
}

func (r *Repo) attributesIn(
	ctx context.Context, commit queue.Commit, paths []verify.Path, names ...string,
) (records []string, _ error) {
	err := r.withIndexOf(ctx, commit, func(checkout Checkout) (err error) {
		records, err = checkout.git.withInput(joinRecords(paths)).records(ctx,
			append([]string{"check-attr", "--cached", "-z", "--stdin"}, names...)...)
		return err
	})
	return records, err
}

// withIndexOf lends a checkout that has the commit in its index, and no files.
func (r *Repo) withIndexOf(ctx context.Context, commit queue.Commit, use func(Checkout) error) error {
	scratch, err := os.MkdirTemp("", "glider-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	checkout := r.CheckoutAt(r.GitDir, scratch).Whole().WithIndex(filepath.Join(scratch, "index"))
	if err := checkout.Load(ctx, commit); err != nil {
		return err
	}
	return use(checkout)
}
