package main

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"glider/internal/data/config"
	"glider/internal/front/completion"
	"glider/internal/lib/text"
	"glider/queue"
)

// offer walks the command tree along the words, and returns what could stand in the place of the last.
func (a *app) offer(ctx context.Context, words []string) completion.Offer {
	root, current := a.cli(), words[len(words)-1]
	command := &cli.Command{Subcommands: root.Commands, Flags: []cli.Flag{cli.VersionFlag}}
	flags := func() []cli.Flag { return slices.Concat(command.VisibleFlags(), root.Flags, []cli.Flag{cli.HelpFlag}) }
	var awaitsValue cli.DocGenerationFlag
	arguments, flagsEnded := 0, false
	for _, word := range words[:len(words)-1] {
		switch {
		case awaitsValue != nil:
			if awaitsValue.Names()[0] == "C" {
				a.dir = a.file(expandHome(word))
			}
			awaitsValue = nil
		case word == "--":
			flagsEnded = true
		case strings.HasPrefix(word, "-") && word != "-" && !flagsEnded:
			if flag := findFlag(flags(), strings.TrimLeft(word, "-")); flag != nil && flag.TakesValue() {
				awaitsValue = flag
			}
		case len(command.Subcommands) == 0:
			arguments++
		case word != "help":
			command = command.Command(word)
			if command == nil {
				return completion.Offer{}
			}
		}
	}
	name, value, hasValue := strings.Cut(current, "=")
	switch isFlag := strings.HasPrefix(current, "-") && !flagsEnded; {
	case awaitsValue != nil:
		return a.offerValue(ctx, awaitsValue, current)
	case isFlag && hasValue:
		return a.offerValue(ctx, findFlag(flags(), strings.TrimLeft(name, "-")), value).After(name + "=")
	case isFlag:
		return offerFlags(flags())
	case len(command.Subcommands) > 0:
		return offerCommands(command.VisibleCommands())
	}
	return a.offerArgument(ctx, command, arguments, current)
}

func expandHome(path string) string {
	if rest, found := strings.CutPrefix(path+"/", "~/"); found {
		return filepath.Join(config.Home(), rest)
	}
	return path
}

func offerCommands(commands []*cli.Command) (offer completion.Offer) {
	for _, command := range commands {
		offer.Add(command.Name, command.Usage)
	}
	return offer
}

func offerFlags(flags []cli.Flag) (offer completion.Offer) {
	for _, flag := range flags {
		if described, ok := flag.(cli.DocGenerationFlag); ok {
			row := describeFlag(described)
			offer.Add(strings.Fields(row[0])[0], row[1])
		}
	}
	return offer
}

// choices finds the values that a flag's usage ends with, as in "its LEVEL: high, normal or low".
var choices = text.Pattern(`: ((?:\w+, )*\w+) or (\w+)$`)

// offerValue goes by the placeholder in a flag's usage, so that a new flag completes without being listed here.
func (a *app) offerValue(ctx context.Context, flag cli.DocGenerationFlag, typed string) completion.Offer {
	if flag == nil {
		return completion.Offer{}
	}
	if listed := choices().FindStringSubmatch(flag.GetUsage()); listed != nil {
		return completion.Words(append(strings.Split(listed[1], ", "), listed[2]))
	}
	name, kind, _ := strings.Cut(describeFlag(flag)[0], " ")
	earlier := typed[:strings.LastIndexByte(typed, ',')+1]
	switch {
	case kind == "PATH", kind == "FILE", kind == "DIR", kind == "GLOB":
		return completion.Offer{Files: true}
	case name == "--batch":
		return completion.Batches(ctx, a.dir)
	case kind == "STATE":
		return completion.Words(queue.States())
	case kind == "ID", kind == "IDS":
		return completion.Tasks(ctx, a.dir, typed[len(earlier):], isOpen).After(earlier)
	case kind == "AGENT", name == "--agent":
		return completion.Agents(ctx, a.dir)
	case kind == "ADAPTER", kind == "ADAPTERS", name == "--adapter":
		return completion.Adapters(ctx, a.dir, typed[len(earlier):]).After(earlier)
	}
	return completion.Offer{}
}

// offerArgument goes by the first word of a command's usage.
func (a *app) offerArgument(ctx context.Context, command *cli.Command, earlier int, typed string) completion.Offer {
	first, _, _ := strings.Cut(command.ArgsUsage, " ")
	kind, repeats := strings.CutSuffix(strings.Trim(first, "[]"), "...")
	switch {
	case earlier > 0 && !repeats:
	case kind == "ID" && command.Name == "undo":
		return completion.Tasks(ctx, a.dir, typed, func(state queue.State) bool { return state == queue.Merged })
	case kind == "ID":
		return completion.Tasks(ctx, a.dir, typed, isOpen)
	case kind == "AGENT", kind == "NAME" && command.Name == "show":
		return completion.Agents(ctx, a.dir)
	case kind == "FILE":
		return completion.Offer{Files: true}
	case kind == "FILE|NAME":
		return completion.Plans(ctx, a.dir, typed)
	case kind == "SHELL":
		return completion.Words(completion.Shells())
	}
	return completion.Offer{}
}

func isOpen(state queue.State) bool { return !state.Closed() }
