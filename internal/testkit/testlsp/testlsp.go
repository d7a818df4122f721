// Package testlsp is a client of the language server, for tests and benchmarks.
package testlsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// patience is only spent when something is wrong.
const patience = 30 * time.Second

// Object is any message's parameters.
type Object = map[string]any

// Position counts from 0, in the units of the session's encoding.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range ends before End.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Diagnostic is one finding.
type Diagnostic struct {
	Range         Range
	Severity      int
	Code, Message string
}

type publication struct {
	URI         string
	Version     int
	Diagnostics []Diagnostic
}

// Client is one session. It is for one goroutine.
type Client struct {
	conn      *jsonrpc2.Conn
	published chan publication
	last      map[string]publication
	versions  map[string]int
}

// Start initialises a session with a server that writes to in and reads from out.
func Start(in io.Reader, out io.WriteCloser, capabilities Object) (*Client, error) {
	c := &Client{published: make(chan publication, 1<<12), last: map[string]publication{}, versions: map[string]int{}}
	stream := jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{in, out}, jsonrpc2.VSCodeObjectCodec{})
	c.conn = jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(c.handle))
	if err := c.Call("initialize", Object{"capabilities": capabilities}, nil); err != nil {
		return nil, err
	}
	return c, c.Notify("initialized", Object{})
}

func (c *Client) handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	var sent publication
	if request.Method != "textDocument/publishDiagnostics" {
		return nil, nil
	}
	err := json.Unmarshal(*request.Params, &sent)
	c.published <- sent
	return nil, err
}

// Call makes a request, and decodes its answer into result.
func (c *Client) Call(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return c.conn.Call(ctx, method, params, result)
}

// Notify sends a notification.
func (c *Client) Notify(method string, params any) error {
	return c.conn.Notify(context.Background(), method, params)
}

// Stop ends the session as an editor does.
func (c *Client) Stop() error {
	return errors.Join(c.Call("shutdown", nil, nil), c.Notify("exit", nil), c.conn.Close())
}

// URI returns that of a file.
func URI(file string) string {
	path, _ := filepath.Abs(file) // with no working directory, the server will find no file
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// Send opens a file with some text, or replaces its text, and does not wait.
func (c *Client) Send(file, text string) error {
	c.versions[URI(file)]++
	delete(c.last, URI(file))
	document := Object{"uri": URI(file), "version": c.versions[URI(file)]}
	if c.versions[URI(file)] == 1 {
		document["text"] = text
		return c.Notify("textDocument/didOpen", Object{"textDocument": document})
	}
	return c.Notify("textDocument/didChange", Object{"textDocument": document, "contentChanges": []Object{{"text": text}}})
}

// Edit is Send, and returns the diagnostics of that text.
func (c *Client) Edit(file, text string) ([]Diagnostic, error) {
	if err := c.Send(file, text); err != nil {
		return nil, err
	}
	return c.Await(file, func([]Diagnostic) bool { return true })
}

// Await returns the diagnostics of a file's newest text, as soon as they are as wanted.
func (c *Client) Await(file string, isWanted func([]Diagnostic) bool) ([]Diagnostic, error) {
	uri, deadline := URI(file), time.After(patience)
	for {
		if last, exists := c.last[uri]; exists && (last.Version == 0 || last.Version >= c.versions[uri]) && isWanted(last.Diagnostics) {
			return last.Diagnostics, nil
		}
		select {
		case sent := <-c.published:
			c.last[sent.URI] = sent
		case <-c.conn.DisconnectNotify():
			return nil, errors.New("the server has ended")
		case <-deadline:
			return nil, fmt.Errorf("%s still has %+v", file, c.last[uri])
		}
	}
}
