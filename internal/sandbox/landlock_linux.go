package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	llsyscall "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

const confineCommand = "__confine"

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"}

// Available names this machine's sandbox, or says why it has none.
func Available() (string, error) {
	switch abi, err := llsyscall.LandlockGetABIVersion(); {
	case err != nil:
		return "", fmt.Errorf("this kernel does not offer Landlock (%w)", err)
	case abi < 2:
		return "", errors.New("this kernel's Landlock would break renames between folders; Linux 5.19 or newer is needed")
	default:
		return fmt.Sprintf("Landlock, ABI %d", abi), nil
	}
}

// Wrap returns the command line that runs argv under the policy. argv[0] is a path.
func (p Policy) Wrap(argv []string) ([]string, error) {
	self, err := os.Executable()
	return slices.Concat([]string{self, confineCommand}, p.Writable, []string{"--"}, argv), err
}

// Intercept never returns if Wrap started this process. It confines itself and becomes the command.
func Intercept(args []string) {
	if len(args) < 2 || args[1] != confineCommand {
		return
	}
	fmt.Fprintln(os.Stderr, "glider: the sandbox could not start:", confine(args[2:]))
	os.Exit(126)
}

func confine(args []string) error {
	split := slices.Index(args, "--")
	if split < 0 || split == len(args)-1 {
		return errors.New("no command was given")
	}
	// Best effort means that older kernels drop single rights. With no Landlock at all it would drop everything.
	if _, err := Available(); err != nil {
		return err
	}
	rules := []landlock.Rule{landlock.RODirs("/")}
	for _, path := range slices.Concat(devices, args[:split]) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.RWDirs(path).WithRefer())
		} else if err == nil {
			rules = append(rules, landlock.RWFiles(path))
		}
	}
	// The signal scope keeps a delegate from killing its supervisor, or anything else of the user's.
	config := landlock.Config{HandledAccessFS: landlock.V3.HandledAccessFS, Scoped: llsyscall.ScopeSignal}
	if err := config.BestEffort().Restrict(rules...); err != nil {
		return err
	}
	argv := args[split+1:]
	return syscall.Exec(argv[0], argv, os.Environ())
}
