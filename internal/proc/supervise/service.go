package supervise

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"glider/internal/proc/sandbox"
)

// Service is a job that runs until it is told to stop, or its caller dies.
type Service struct {
	// Stop, if set, runs at the end. With one, a Run that exits 0 has started the service elsewhere.
	Run, Stop string
}

// ServiceState has the exit code of each of a service's commands that has ended by itself.
type ServiceState struct {
	RunCode  *int `json:",omitempty"`
	StopCode *int `json:",omitempty"`
}

// StopLimit is how long a service's stop command may take.
const StopLimit = time.Minute

const hatchName = "hatch"

func (c Cell) stateFile() string { return filepath.Join(c.Dir, "service-state") }

// owedFile has the job of a service with a stop command, in case its keeper is killed before that has run.
func (c Cell) owedFile() string { return filepath.Join(c.Dir, "service-job") }

// Hatch leads to the ports of the cell's service, if that has a network of its own.
func (c Cell) Hatch() sandbox.Hatch { return sandbox.Hatch(filepath.Join(c.Dir, hatchName)) }

// ServiceState returns what the cell's keeper has told so far.
func (c Cell) ServiceState() (state ServiceState) {
	file, err := os.Open(c.stateFile())
	if err != nil {
		return state
	}
	defer file.Close()
	// Each line adds to those before it.
	for lines := json.NewDecoder(file); lines.Decode(&state) == nil; {
		continue
	}
	return state
}

// EndService is Stop for a service. It also runs a stop command that a kill has kept from running.
func (c Cell) EndService() error {
	if err := c.stopWithin(StopLimit + stopGrace); err != nil {
		return err
	}
	owed, err := os.ReadFile(c.owedFile())
	var job Job
	if err != nil || c.ServiceState().StopCode != nil || gob.NewDecoder(bytes.NewReader(owed)).Decode(&job) != nil {
		return nil //nolint:nilerr // it is written before anything starts
	}
	supervisor, err := c.Start()
	if err != nil {
		return err
	}
	// With its folders gone, it may not start. It is not tried again either way.
	_, _ = supervisor.Run(context.Background(), job)
	return os.Remove(c.owedFile())
}

// owe saves the job that would stop a service. Nothing masks its output, so that is not kept.
func (c Cell) owe(job Job) error {
	if job.Service.Stop == "" {
		return nil
	}
	job.Argv = []string{"sh", "-c", job.Service.Stop}
	job.Service, job.Secrets = nil, nil
	job.Log, job.Timeout = os.DevNull, StopLimit
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(job); err != nil {
		return err
	}
	return os.WriteFile(c.owedFile(), encoded.Bytes(), 0o600)
}

// keeperOf returns the command line of a service's keeper.
func keeperOf(service Service) ([]string, error) {
	self, err := os.Executable()
	return []string{self, keeperCommand, service.Run, service.Stop}, err
}

// keepersFiles returns the keeper's descriptors, in their order.
func (c Cell) keepersFiles() (state, hatch *os.File, err error) {
	// The supervisor works in the cell, whose whole path may be too long for a socket's.
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: hatchName})
	if err != nil {
		return nil, nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close() //nolint:errcheck // the keeper has its own
	hatch, hatchErr := listener.File()
	state, err = os.OpenFile(c.stateFile(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	return state, hatch, errors.Join(err, hatchErr)
}

func startService(job Job, cell Cell, argv []string, attributes *os.ProcAttr, mark string) (*tree, error) {
	state, hatch, err := cell.keepersFiles()
	if err != nil {
		return nil, err
	}
	defer state.Close()
	defer hatch.Close()
	attributes.Files[stateDescriptor], attributes.Files[hatchDescriptor] = state, hatch
	if err := cell.owe(job); err != nil {
		return nil, err
	}
	processes, err := startTree(job.Sandbox, argv, attributes, mark)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(cell.owedFile()))
	}
	processes.grace = StopLimit
	if !processes.started.HasOwnNetwork {
		_ = os.Remove(hatchName) // it would only lead to what the machine's loopback has
	}
	return processes, nil
}
