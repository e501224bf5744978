package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"glider/queue"
	"glider/verify"
)

// Service is a server that runs beside a task's commands.
type Service struct {
	Run string `yaml:"run"`
	// Ready passes once the server answers. Stop ends what Run started elsewhere.
	Ready string    `yaml:"ready"`
	Stop  string    `yaml:"stop"`
	Dir   Path      `yaml:"dir" json:",omitempty"`
	Paths []Pattern `yaml:"paths"`
	// Timeout is how long it may take to get ready.
	Timeout queue.Duration `yaml:"timeout"`
}

// ShorthandKey lets a service be written as its command alone.
func (*Service) ShorthandKey() string { return "run" }

func (s Service) validate() error {
	if strings.TrimSpace(s.Run) == "" {
		return errors.New("an entry of services has no command; give it `run: COMMAND`")
	}
	for _, command := range []string{s.Ready, s.Stop} {
		if command != "" && strings.TrimSpace(command) == "" {
			return fmt.Errorf("the service %q has a blank `ready` or `stop`; give that a command, or remove it", s.Run)
		}
	}
	return nil
}

// ServicesWithin returns the services that may apply to a change within those allowed paths.
func ServicesWithin(services []Service, allowed []verify.Pattern) []Service {
	return slices.DeleteFunc(slices.Clone(services), func(service Service) bool {
		return len(StepsWithin([]Step{{Paths: service.Paths}}, allowed)) == 0
	})
}
