package testdiff

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"glider/internal/lib/text"
	"glider/verify"
)

var (
	packageManager = text.Pattern(`^(npm|pnpm|yarn|turbo|lerna|nx|npm-run-all2?|run-[sp]|concurrently)$`)
	everyPackage   = text.Pattern(`^(turbo|lerna|nx|workspaces?|-ws|--workspaces|-r|--recursive|` +
		`(-w|--workspace|-F|--filter)(=.*)?)$`)
	notAScript  = text.Pattern(`^(run|run-script|run-many|workspaces?|foreach)$`)
	runsSeveral = text.Pattern(`^(turbo|nx|npm-run-all2?|run-[sp]|concurrently)$`)
)

func (d *definition) followPackages(c command, folder verify.Path) {
	names, flags := c.arguments("--prefix", "-C", "--dir", "--cwd", "-w", "--workspace", "-F", "--filter")
	folder = join(folder, cmp.Or(flags["--prefix"], flags["-C"], flags["--dir"], flags["--cwd"]))
	if len(names) > 1 && names[0] == "workspace" {
		names = names[2:]
	}
	names = slices.DeleteFunc(names, notAScript().MatchString)
	if !runsSeveral().MatchString(c.program()) {
		names = names[:min(1, len(names))]
	}
	manifests := []verify.Path{d.nearestManifest(folder)}
	if slices.ContainsFunc(c.words, everyPackage().MatchString) {
		manifests = d.workspace(folderOf(manifests[0]), cmp.Or(flags["-w"], flags["--workspace"]))
	}
	for _, manifest := range manifests {
		for _, name := range names {
			d.followEntry(manifest, strings.TrimPrefix(name, "npm:"))
		}
	}
}

func (d *definition) nearestManifest(folder verify.Path) verify.Path {
	for {
		manifest := join(folder, "package.json")
		_, ok := d.read(manifest)
		if ok || folder == folderOf(folder) {
			return manifest
		}
		folder = folderOf(folder)
	}
}

// workspace returns the manifests below a folder, or only the one of the chosen package if that is a folder.
func (d *definition) workspace(root verify.Path, chosen string) (manifests []verify.Path) {
	one := join(join(root, chosen), "package.json")
	if chosen != "" && has(d.tree, one) {
		return []verify.Path{one}
	}
	for _, file := range d.paths() {
		if nameOf(file) == "package.json" && root.Contains(file) && folderOf(file) != root &&
			!foreignFolder().MatchString(string(file)) {
			manifests = append(manifests, file)
		}
	}
	return manifests
}

func (d *definition) followEntry(manifest verify.Path, wanted string) {
	content, _ := d.read(manifest)
	var parsed struct {
		Scripts map[string]string `json:"scripts"`
	}
	// A field of another type leaves the rest readable, and a manifest that is not JSON runs nothing.
	_ = json.Unmarshal([]byte(content), &parsed)
	if wanted == "t" || wanted == "tst" {
		wanted = "test"
	}
	for _, name := range slices.Sorted(maps.Keys(parsed.Scripts)) {
		matches, _ := path.Match(wanted, name)
		if !matches || strings.Contains(parsed.Scripts[name], "Error: no test specified") {
			continue
		}
		if parsed.Scripts["pre"+name] != "" || parsed.Scripts["post"+name] != "" {
			d.addHookSwitch(join(folderOf(manifest), ".npmrc"))
		}
		// A hook that is absent is a piece too, so that adding it is an edit.
		for _, entry := range []string{"pre" + name, name, "post" + name} {
			script := parsed.Scripts[entry]
			p := piece{file: manifest, entry: `the "` + entry + `" script`, text: script, runs: true}
			if d.add(p) && script != "" {
				d.follow(script, place{name: p.name(), folder: folderOf(manifest)})
			}
		}
	}
}

var hooksOff = matching(`^ignore-scripts *= *true`)

// addHookSwitch adds the setting that keeps npm from running pre and post scripts.
func (d *definition) addHookSwitch(file verify.Path) {
	content, _ := d.read(file)
	d.add(piece{file: file, entry: "npm's config", text: strings.Join(hooksOff(file, content), "\n")})
}

// manifestsAbove returns the places where a manifest that concerns one of the files could be.
func manifestsAbove(files []verify.Path) (manifests []verify.Path) {
	for _, file := range files {
		for folder := folderOf(file); folder != folderOf(folder); folder = folderOf(folder) {
			manifests = append(manifests, join(folder, "package.json"))
		}
	}
	return distinct(manifests)
}
