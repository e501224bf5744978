package toolchain

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"glider/internal/lib/text"
)

// pyproject is the part of pyproject.toml that says what to install.
type pyproject struct {
	BuildSystem *struct{} `toml:"build-system"`
	Project     *struct {
		Extras map[string]requirements `toml:"optional-dependencies"`
	} `toml:"project"`
	Groups map[string]requirements `toml:"dependency-groups"`
	Tool   struct {
		UV *struct {
			Workspace *struct{} `toml:"workspace"`
		} `toml:"uv"`
		Poetry *struct {
			Extras map[string]requirements `toml:"extras"`
			Groups map[string]struct {
				Optional     bool           `toml:"optional"`
				Dependencies map[string]any `toml:"dependencies"`
			} `toml:"group"`
		} `toml:"poetry"`
	} `toml:"tool"`
}

// requirements holds strings such as "pytest>=8", and in a dependency group also tables that include another group.
type requirements []any

var (
	pytestRequirement = text.Pattern(`(?im)^\s*pytest\b`)
	setupPyExtra      = text.Pattern(`["'](tests?|testing|dev)["']\s*:`)
	setupCfgExtras    = text.Pattern(`(?s)\[options\.extras_require\](.*?)(?:\n\[|$)`)
	setupCfgKey       = text.Pattern(`(?m)^([\w-]+)\s*=`)
)

func (r requirements) hasPytest() bool {
	return slices.ContainsFunc(r, func(entry any) bool {
		requirement, _ := entry.(string)
		return pytestRequirement().MatchString(requirement)
	})
}

func readPyproject(t tree) pyproject {
	var manifest pyproject
	_ = toml.Unmarshal([]byte(t.read("pyproject.toml")), &manifest)
	return manifest
}

func (p pyproject) isInstallable(t tree) bool {
	return p.Project != nil || p.BuildSystem != nil || t.has("setup.py")
}

// extras returns the project's optional dependencies, wherever it declares them.
func (p pyproject) extras(t tree) map[string]requirements {
	extras := map[string]requirements{}
	// Of setuptools' own files only the names are read.
	_, setupPy, _ := strings.Cut(t.read("setup.py"), "extras_require")
	names := setupPyExtra().FindAllStringSubmatch(setupPy, -1)
	for _, section := range setupCfgExtras().FindAllStringSubmatch(t.read("setup.cfg"), -1) {
		names = append(names, setupCfgKey().FindAllStringSubmatch(section[1], -1)...)
	}
	for _, name := range names {
		extras[name[1]] = nil
	}
	if p.Tool.Poetry != nil {
		maps.Copy(extras, p.Tool.Poetry.Extras)
	}
	if p.Project != nil {
		maps.Copy(extras, p.Project.Extras)
	}
	return extras
}

// poetryGroups returns the groups that `poetry install` leaves out unless it is asked, or else the others.
func (p pyproject) poetryGroups(optional bool) map[string]requirements {
	groups := map[string]requirements{}
	if p.Tool.Poetry == nil {
		return groups
	}
	for name, group := range p.Tool.Poetry.Groups {
		if group.Optional != optional {
			continue
		}
		groups[name] = slices.Clone(p.Groups[name])
		for dependency := range group.Dependencies {
			groups[name] = append(groups[name], dependency)
		}
	}
	return groups
}

// forTests picks among groups or extras: those named for tests, else one that has pytest, else the one for developers.
// Taking all would install documentation tools, and sets that conflict.
func forTests(sets map[string]requirements) []string {
	names := slices.Sorted(maps.Keys(sets))
	named := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.Contains([]string{"test", "tests", "testing"}, name)
	})
	_, hasDev := sets["dev"]
	withPytest := slices.IndexFunc(names, func(name string) bool { return sets[name].hasPytest() })
	switch {
	case len(named) > 0:
		return named
	case withPytest >= 0 && !sets["dev"].hasPytest():
		return []string{names[withPytest]}
	case hasDev:
		return []string{"dev"}
	}
	return nil
}

// anyHasPytest reports whether one of the named sets lists pytest or a plugin of it.
func anyHasPytest(sets map[string]requirements, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return sets[name].hasPytest() })
}
