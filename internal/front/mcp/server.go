// Package mcp offers the primary's operations as the tools of a Model Context Protocol server.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"glider/agents"
	"glider/internal/data/config"
	"glider/internal/ops"
	"glider/queue"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// DefaultMaxWait is under the minute after which the least patient clients give a call up.
const DefaultMaxWait = 50 * time.Second

// Options say what a server serves.
type Options struct {
	// Dir is a folder of the project. The default is GLIDER_WORKSPACE, and then the current one.
	Dir     string
	Version string
	// MaxWait is the longest that one call waits for tasks.
	MaxWait time.Duration
}

type server struct {
	*sdk.Server
	Options
}

// Serve answers on stdin and stdout until the client leaves or ctx ends.
func Serve(ctx context.Context, options Options) error {
	dropUnsetVariables()
	options.Dir, options.MaxWait = cmp.Or(options.Dir, os.Getenv("GLIDER_WORKSPACE")),
		cmp.Or(options.MaxWait, DefaultMaxWait)
	s := &server{Options: options}
	instructions := primaryInstructions
	if s.mustServePrimary() != nil {
		instructions = delegateInstructions
	}
	s.Server = sdk.NewServer(&sdk.Implementation{
		Name: "glider", Title: "Glider", Version: options.Version,
	}, &sdk.ServerOptions{Instructions: instructions})
	s.addTools()
	if err := s.Run(ctx, lineTransport(os.Stdin, os.Stdout)); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// mustServePrimary also goes by the folder, since a CLI may keep GLIDER_TASK from its servers.
func (s *server) mustServePrimary() error {
	return cmp.Or(ops.MustBePrimaryIn("."), ops.MustBePrimaryIn(s.Dir))
}

// call is one use of a tool. Its project is opened afresh, so that it sees the config and the branch as they are now.
type call struct {
	*ops.Client

	request *sdk.CallToolRequest
	limit   time.Duration
	// beats counts the progress notifications that have been sent.
	beats int
	// catalog finds the agents once, however many tasks the call has.
	catalog func() agents.Catalog
	// configs has the config of each branch that has been looked at.
	configs map[queue.Branch]config.Config
}

func (s *server) open(ctx context.Context, request *sdk.CallToolRequest) (*call, error) {
	if err := s.mustServePrimary(); err != nil {
		return nil, err
	}
	client, err := ops.Open(ctx, s.Dir, ops.Options{})
	return &call{
		Client: client, request: request, limit: s.MaxWait, catalog: sync.OnceValue(client.Agents),
		configs: map[queue.Branch]config.Config{},
	}, err
}

func addTool[In, Out any](s *server, tool sdk.Tool, handle func(*call, context.Context, In) (Out, error)) {
	tool.InputSchema = inputSchema[In]()
	sdk.AddTool(s.Server, &tool,
		func(ctx context.Context, request *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, _ error) {
			c, err := s.open(ctx, request)
			if err == nil {
				out, err = handle(c, ctx, in)
			}
			if err != nil {
				return nil, out, errors.New(explain(err))
			}
			return nil, out, nil
		})
}
