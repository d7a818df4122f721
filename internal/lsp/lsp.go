// Package lsp is the language server. It keeps the editor's unsaved text, checks
// the repository with that text in place of the files, and publishes the findings. Requests are
// answered in order, while checks run beside them and give way to each newer edit.
package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/morphcheck/morphcheck/internal/version"
)

// ErrNoShutdown is the error for a client that says "exit" without "shutdown".
var ErrNoShutdown = errors.New("the client did not shut the server down before it made it exit")

type phase uint8

const (
	starting phase = iota
	running
	shutDown
)

type server struct {
	checker *checker
	conn    *jsonrpc2.Conn
	// Only the goroutine that reads requests has these.
	phase      phase
	watchFiles bool
	exited     chan error

	// units is set once, before any document is opened.
	units encoding

	mutex     sync.Mutex
	documents map[string]*document
	// edits counts the changes to any document or file.
	edits int
	// cancel ends the checks of the last change, and changed wakes those of the next.
	cancel  context.CancelFunc
	changed chan struct{}
}

// document is an open file. Its fields are guarded by the server's mutex.
type document struct {
	uri, path string
	version   int
	content   string
	// edited is the server's count of edits at the document's own last one.
	edited int
	// verdict is the last one, which may be of older text.
	verdict *verdict
}

// Serve answers one client until it exits or closes its end.
func Serve(ctx context.Context, in io.Reader, out, problems io.Writer, configure Configure) error {
	ctx, stop := context.WithCancel(ctx)
	s := &server{checker: &checker{configure: configure}, documents: map[string]*document{}, cancel: func() {}, changed: make(chan struct{}, 1), exited: make(chan error, 1)}
	ready := make(chan struct{})
	handler := jsonrpc2.HandlerWithError(func(ctx context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (result any, err error) {
		<-ready
		defer recoverAs(&err)
		return s.handle(ctx, request)
	})
	s.conn = jsonrpc2.NewConn(ctx, &stream{in: bufio.NewReader(in), out: out}, handler.SuppressErrClosed(), jsonrpc2.SetLogger(log.New(problems, "morphcheck: ", 0)))
	close(ready)
	var checks sync.WaitGroup
	checks.Go(func() { s.keepChecking(ctx) })
	defer checks.Wait()
	defer stop()
	select {
	case err := <-s.exited:
		return err
	case <-s.conn.DisconnectNotify():
	}
	select { // a client may close its end right after "exit"
	case err := <-s.exited:
		return err
	default:
		return nil
	}
}

// recoverAs keeps a fault of ours in one request from ending the editor's session.
func recoverAs(err *error) {
	if fault := recover(); fault != nil {
		*err = &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: fmt.Sprint("a fault in morphcheck; please report it: ", fault)}
	}
}

func (s *server) handle(ctx context.Context, request *jsonrpc2.Request) (any, error) {
	switch {
	case request.Method == "exit":
		var err error
		if s.phase != shutDown {
			err = ErrNoShutdown
		}
		select {
		case s.exited <- err:
		default:
		}
		return nil, nil
	case s.phase == starting && request.Method == "initialize":
		return s.initialize(request)
	case s.phase == starting:
		return nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "initialize must come first"}
	case s.phase == shutDown || request.Method == "initialize":
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: request.Method + " cannot come now"}
	}
	switch request.Method {
	case "shutdown":
		s.phase = shutDown
		return nil, nil
	case "initialized":
		return nil, s.askForFileEvents(ctx)
	case "workspace/didChangeWatchedFiles", "textDocument/didSave":
		s.change(s.checker.forget)
		return nil, nil
	}
	method := documentMethods[request.Method]
	if method == nil && request.Notif {
		return nil, nil
	} else if method == nil {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "morphcheck has no " + request.Method}
	}
	var params documentParams
	if err := decode(request, &params); err != nil {
		return nil, err
	}
	return method(s, ctx, params)
}

var documentMethods = map[string]func(*server, context.Context, documentParams) (any, error){
	"textDocument/didOpen":    (*server).didOpen,
	"textDocument/didChange":  (*server).didChange,
	"textDocument/didClose":   (*server).didClose,
	"textDocument/codeAction": (*server).codeActions,
	"textDocument/completion": (*server).completion,
	"textDocument/hover":      (*server).hover,
}

func decode(request *jsonrpc2.Request, params any) error {
	if request.Params == nil {
		return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: request.Method + " needs params"}
	}
	if err := json.Unmarshal(*request.Params, params); err != nil {
		return &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
	}
	return nil
}

func (s *server) initialize(request *jsonrpc2.Request) (any, error) {
	var params initializeParams
	if err := decode(request, &params); err != nil {
		return nil, err
	}
	offered := append(params.Capabilities.General.PositionEncodings, "utf-16")
	chosen := offered[slices.IndexFunc(offered, func(name string) bool { return encodings[name] != nil })]
	s.phase, s.units, s.watchFiles = running, encodings[chosen], params.Capabilities.Workspace.DidChangeWatchedFiles.DynamicRegistration
	const incremental = 2
	return object{
		"serverInfo": object{"name": "morphcheck", "version": version.String()},
		"capabilities": object{
			"positionEncoding":   chosen,
			"textDocumentSync":   object{"openClose": true, "change": incremental, "save": true},
			"codeActionProvider": object{"codeActionKinds": []string{actionQuickFix, actionFixAll}},
			"completionProvider": object{},
			"hoverProvider":      true,
		},
	}, nil
}

// askForFileEvents does not wait for the answer, which only this goroutine could read.
func (s *server) askForFileEvents(ctx context.Context) error {
	if !s.watchFiles {
		return nil
	}
	s.watchFiles = false
	_, err := s.conn.DispatchCall(ctx, "client/registerCapability", object{"registrations": []object{{
		"id": "files", "method": "workspace/didChangeWatchedFiles",
		"registerOptions": object{"watchers": []object{{"globPattern": "**/*.{yaml,yml,json,tpl,env,tf,tofu,tfvars}"}}},
	}}})
	return err
}

// change makes a change, and has the checks start again.
func (s *server) change(edit func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.edits++
	edit()
	s.cancel()
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *server) didOpen(_ context.Context, params documentParams) (any, error) {
	opened := params.TextDocument
	s.change(func() {
		s.documents[opened.URI] = &document{uri: opened.URI, path: pathOf(opened.URI), version: opened.Version, content: opened.Text, edited: s.edits}
	})
	return nil, nil
}

func (s *server) didChange(_ context.Context, params documentParams) (any, error) {
	s.change(func() {
		open := s.documents[params.TextDocument.URI]
		if open == nil {
			return
		}
		for _, change := range params.ContentChanges {
			start, end := 0, len(open.content)
			if change.Range != nil {
				old := newText(open.content, s.units)
				start, end = old.offset(change.Range.Start), old.offset(change.Range.End)
			}
			open.content = open.content[:start] + change.Text + open.content[max(start, end):]
		}
		open.version, open.edited = params.TextDocument.Version, s.edits
	})
	return nil, nil
}

func (s *server) didClose(_ context.Context, params documentParams) (any, error) {
	s.change(func() { delete(s.documents, params.TextDocument.URI) })
	return nil, nil
}

// snapshot is the open documents at one moment.
type snapshot struct {
	// documents are copies, the last edited first.
	documents []document
	unsaved   unsaved
	edits     int
}

func (s *server) snapshot() snapshot {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	now := snapshot{unsaved: unsaved{}, edits: s.edits}
	for _, open := range s.documents {
		now.documents = append(now.documents, *open)
	}
	slices.SortFunc(now.documents, func(a, b document) int { return b.edited - a.edited })
	for _, open := range slices.Backward(now.documents) {
		if open.path != "" {
			now.unsaved[open.path] = []byte(open.content)
		}
	}
	return now
}

func (s snapshot) find(uri string) (document, bool) {
	i := slices.IndexFunc(s.documents, func(open document) bool { return open.uri == uri })
	if i < 0 {
		return document{}, false
	}
	return s.documents[i], true
}
