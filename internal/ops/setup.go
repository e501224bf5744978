package ops

import (
	"context"
	"errors"

	"glider/agents"
	"glider/internal/engine/checks"
	"glider/internal/engine/project"
	"glider/internal/engine/review"
	"glider/internal/engine/tasks"
	"glider/internal/ops/cleanup"
	"glider/internal/ops/guard"
	"glider/internal/ops/scaffold"
	"glider/internal/proc/adapter"
	"glider/internal/proc/git"
	"glider/internal/rules/toolchain"
)

// Agents finds the project's and the user's agents.
func (c *Client) Agents() agents.Catalog { return c.p.Agents() }

// NewAgent writes an agent file to fill in, and returns its path.
func (c *Client) NewAgent(name, description string, readOnly bool) (string, error) {
	return scaffold.NewAgent(c.p, name, description, readOnly)
}

// AdapterNames returns those that are built in, and the config's.
func (c *Client) AdapterNames() []string { return adapter.Names(c.Config.AdapterCommands()) }

// AdapterName returns the first of the choices that names an adapter, or else the default.
func (c *Client) AdapterName(choices ...string) string { return c.p.AdapterName("", choices...) }

// Program returns where an adapter's program is installed.
func (c *Client) Program(adapter string) (string, error) { return c.p.Program(adapter) }

// CheckInstalled fails unless the adapter can run here.
func (c *Client) CheckInstalled(adapter string) error { return c.p.CheckInstalled(adapter) }

// IsInteractive reports whether the adapter opens in a terminal.
func (c *Client) IsInteractive(adapter string) bool { return c.p.IsInteractive(adapter) }

// Initialised is what Init did.
type Initialised struct {
	// Files has the config first.
	Files     []scaffold.File
	Suggested []toolchain.Suggestion
	// Registered has the next step for each coding CLI.
	Registered []string
}

// Init writes a config, starter agents and workflows for CI services, and registers the MCP server with coding CLIs.
func (c *Client) Init(ctx context.Context, services, fronts []string) (done Initialised, err error) {
	registrations, err := scaffold.PlanRegistrations(c.p, fronts)
	if err != nil {
		return done, err
	}
	done.Suggested = scaffold.Suggest(ctx, c.p)
	if done.Files, err = scaffold.Init(c.p, done.Suggested, services); err != nil {
		return done, err
	}
	for _, registration := range registrations {
		file, err := registration.Save()
		if err != nil {
			return done, err
		}
		done.Files, done.Registered = append(done.Files, file), append([]string{registration.Next}, done.Registered...)
	}
	return done, nil
}

// Check tries the gate on the branch's tip, and on a copy that is broken on purpose.
func (c *Client) Check(ctx context.Context, progress func(stage string)) (checks.Trial, error) {
	if err := project.MustBePrimary(); err != nil {
		return checks.Trial{}, err
	}
	trial, err := checks.Try(ctx, c.p, progress)
	if err != nil {
		return trial, err
	}
	err = c.tryHooks(ctx, &trial, progress)
	return trial, err
}

// VerifyStaged judges the index.
func (c *Client) VerifyStaged(ctx context.Context, terms guard.Terms) (guard.Verdict, error) {
	if err := c.cleanScope(&terms); err != nil {
		return guard.Verdict{}, err
	}
	return guard.VerifyStaged(ctx, c.p, guard.HandedIndex(), terms)
}

// VerifyRange judges the commits in a range.
func (c *Client) VerifyRange(ctx context.Context, span string, terms guard.Terms) (guard.Verdict, error) {
	if err := c.cleanScope(&terms); err != nil {
		return guard.Verdict{}, err
	}
	return guard.VerifyRange(ctx, c.p, span, terms)
}

func (c *Client) cleanScope(terms *guard.Terms) error {
	var allowErr, denyErr error
	terms.AllowedPaths, allowErr = tasks.CleanPaths(c.p, terms.AllowedPaths)
	terms.DeniedPaths, denyErr = tasks.CleanPaths(c.p, terms.DeniedPaths)
	return errors.Join(allowErr, denyErr)
}

// CleanUp frees disk.
func (c *Client) CleanUp(ctx context.Context, dryRun bool, voice review.Voice) (cleanup.Report, error) {
	return cleanup.Run(ctx, c.p, dryRun, voice.Progress)
}

// FindRepository is for the git hooks' set-up, which has to work where the config or the queue is broken.
func FindRepository(ctx context.Context, dir string) (*git.Repo, error) { return git.Open(ctx, dir) }
