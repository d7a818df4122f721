package engine

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fxamacker/cbor/v2"
)

const (
	// childArgument is the only argument of a child process.
	childArgument = "--serve-helm-renders"

	mostMemory   = 1 << 30
	largestStack = 128 << 20
	// keptCharts is how many parsed charts a child holds on to.
	keptCharts = 8

	outOfMemory = "out of memory" // also in the Go runtime's own last words
)

var (
	errMemory = limitError(fmt.Sprintf("rendering needs more than the limit of %d MiB of memory", mostMemory>>20))
	errStack  = limitError(fmt.Sprintf("rendering needs more than the limit of %d MiB of stack; a value may hold itself", largestStack>>20))
)

// children is nil if renders run in this process.
var children atomic.Pointer[pool]

// Isolate makes renders run in child processes of this program, which can be ended whatever a
// template does. In such a child it serves its parent and exits, so call it first in main.
func Isolate() {
	if len(os.Args) == 2 && os.Args[1] == childArgument {
		log.SetOutput(io.Discard) // Helm's warnings
		debug.SetMaxStack(largestStack)
		debug.SetMemoryLimit(mostMemory / 2)
		go watchMemory()
		serve(os.Stdin, os.Stdout)
		os.Exit(0)
	}
	children.Store(&pool{turns: make(chan struct{}, runtime.GOMAXPROCS(0))})
}

// request is a job for the chart in one of a child's slots. If Chart is set, it takes that slot.
type request struct {
	Slot  int
	Chart *Chart
	Job   Job
}

// Messages are CBOR, which unlike JSON keeps an integer apart from a float, as templates do.
var decoding, _ = cbor.DecOptions{ // which are valid
	DefaultMapType: reflect.TypeFor[map[string]any](), IntDec: cbor.IntDecConvertSigned, UTF8: cbor.UTF8DecodeInvalid,
	MaxNestedLevels: math.MaxUint16, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
}.DecMode()

// send writes a message after its length. The decoder would otherwise scan it anew for each piece that a pipe gives.
func send(to io.Writer, message any) error {
	encoded, err := cbor.Marshal(message)
	if err == nil {
		_, err = fmt.Fprintf(to, "%d\n", len(encoded))
	}
	if err == nil {
		_, err = to.Write(encoded)
	}
	return err
}

func receive(from *bufio.Reader, message any) error {
	var length int
	if _, err := fmt.Fscanln(from, &length); err != nil {
		return err
	}
	encoded := make([]byte, length)
	if _, err := io.ReadFull(from, encoded); err != nil {
		return err
	}
	return decoding.Unmarshal(encoded, message)
}

// serve answers requests until the parent is gone.
func serve(from io.Reader, to io.Writer) {
	var charts [keptCharts]*Chart
	for requests := bufio.NewReader(from); ; {
		var next request
		if receive(requests, &next) != nil {
			return
		}
		if next.Chart != nil {
			charts[next.Slot] = next.Chart
		}
		ctx, cancel := context.WithTimeout(context.Background(), longestRender)
		orphaned := time.AfterFunc(2*longestRender, func() { os.Exit(1) }) // a parent would have ended it by then
		err := send(to, render(ctx, charts[next.Slot], next.Job, true))
		orphaned.Stop()
		if cancel(); err != nil {
			return
		}
	}
}

func watchMemory() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(20 * time.Millisecond) {
		if metrics.Read(heap); heap[0].Value.Uint64() > mostMemory {
			fmt.Fprintln(os.Stderr, outOfMemory)
			os.Exit(1)
		}
	}
}

// pool has the children of this process. They exit when it does, since their input ends.
type pool struct {
	turns chan struct{}
	mutex sync.Mutex
	idle  []*child
}

type child struct {
	process   *exec.Cmd
	requests  io.Writer
	outputs   *bufio.Reader
	lastWords bytes.Buffer
	charts    [keptCharts]*Chart
	sent      int
}

func (p *pool) run(ctx context.Context, chart *Chart, job Job) (*Output, error) {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	c, err := p.take(chart)
	if err != nil {
		return nil, fmt.Errorf("starting a process to render charts: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, longestRender+time.Second) // the child's own error names the line
	defer cancel()
	spare := context.AfterFunc(limited, func() { _ = c.process.Process.Kill() })
	output, err := c.ask(chart, job)
	if spare() && err == nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.idle = append(p.idle, c)
		return output, nil
	}
	_ = c.process.Process.Kill() // it may have ended already
	ended := c.process.Wait()
	switch words := c.lastWords.Bytes(); {
	case limited.Err() != nil:
		return &Output{Failure: overrun(errTime)}, ctx.Err()
	case bytes.Contains(words, []byte("stack overflow")):
		return &Output{Failure: overrun(errStack)}, nil
	case bytes.Contains(words, []byte(outOfMemory)), bytes.Contains(words, []byte("cannot allocate memory")):
		return &Output{Failure: overrun(errMemory)}, nil
	}
	return nil, fmt.Errorf("the process that renders charts has ended: %w", errors.Join(ended, err))
}

// take returns an idle child, one that knows the chart if it can, or else a new one.
func (p *pool) take(chart *Chart) (*child, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
		return startChild()
	}
	i := max(0, slices.IndexFunc(p.idle, func(c *child) bool { return slices.Contains(c.charts[:], chart) }))
	c := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return c, nil
}

func startChild() (*child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &child{process: exec.Command(program, childArgument)}
	c.process.Stderr = &c.lastWords
	if c.requests, err = c.process.StdinPipe(); err != nil {
		return nil, err
	}
	outputs, err := c.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.outputs = bufio.NewReader(outputs)
	return c, c.process.Start()
}

func (c *child) ask(chart *Chart, job Job) (*Output, error) {
	next := request{Slot: slices.Index(c.charts[:], chart), Job: job}
	if next.Slot < 0 {
		next.Slot, next.Chart = c.sent%keptCharts, chart
		c.charts[next.Slot] = chart
		c.sent++
	}
	if err := send(c.requests, next); err != nil {
		return nil, err
	}
	output := &Output{}
	return output, receive(c.outputs, output)
}
