package testcluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

type process struct {
	name, logFile string
	exited        chan struct{}
}

// launch runs a program until the test's cleanup, with its output in dir.
func launch(t testing.TB, dir, name string, args ...string) *process {
	t.Helper()
	p := &process{name: name, logFile: filepath.Join(dir, name+".log"), exited: make(chan struct{})}
	log, err := os.Create(p.logFile)
	require.NoError(t, err)
	defer func() { require.NoError(t, log.Close()) }()

	// Not t.Context, which ends before the cleanups that still need the server.
	ctx, kill := context.WithCancel(context.Background())
	t.Cleanup(kill)
	command := exec.CommandContext(ctx, name, args...)
	command.Stdout, command.Stderr = log, log
	command.SysProcAttr = endWithParent()
	require.NoError(t, command.Start())
	go func() {
		_ = command.Wait() // The log says more than the exit status.
		close(p.exited)
	}()
	t.Cleanup(func() {
		kill()
		<-p.exited
	})
	return p
}

// failure quotes the log, since the file goes away with the test.
func (p *process) failure(what string) error {
	log, err := os.ReadFile(p.logFile)
	if err != nil {
		return fmt.Errorf("%s %s: %w", p.name, what, err)
	}
	const tail = 4096
	return fmt.Errorf("%s %s; its log ends:\n%s", p.name, what, log[max(0, len(log)-tail):])
}
