package lsp_test

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/lsp"
	"github.com/morphcheck/morphcheck/internal/testkit/testlsp"
)

// fakeChecker panics if it is asked for more than a check of one file.
type fakeChecker struct {
	lsp.Checker
	check func(ctx context.Context, text string) error
}

func (f fakeChecker) Check(ctx context.Context, file string, unsaved lsp.Unsaved, _ func(check.Result)) error {
	return f.check(ctx, string(unsaved[file]))
}

func framed(bodies ...string) (text string) {
	for _, body := range bodies {
		text += fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	return text
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`

func serve(input string) (output string, err error) {
	var out strings.Builder
	err = lsp.Serve(context.Background(), strings.NewReader(input), &out, io.Discard, fakeChecker{check: func(context.Context, string) error { return nil }})
	return out.String(), err
}

func TestNoBadRequestEndsTheServer(t *testing.T) {
	output, err := serve(framed(`{"id":0,"method":"textDocument/hover"}`, initialize, initialize, "{broken", "", "[]", "null", `{"id":2}`, `{"id":{},"method":"a"}`,
		`{"id":3,"method":"unknown"}`, `{"method":"$/unknown"}`, `{"id":4,"method":"textDocument/hover"}`, `{"id":5,"method":"textDocument/hover","params":[1]}`,
		`{"method":"textDocument/didChange","params":{"textDocument":{"uri":"file:///never-opened"}}}`,
		`{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:a","text":"kind: a\nb"}}}`,
		`{"id":6,"method":"textDocument/hover","params":{"textDocument":{"uri":"untitled:a"},"position":{"line":99,"character":-1}}}`,
		`{"id":7,"method":"textDocument/hover","params":{"textDocument":{"uri":"untitled:a"},"position":{"line":1,"character":0}}}`) +
		"noise\r\nContent-Length: many\r\n\r\nmore noise" + framed(`{"id":8,"method":"shutdown"}`, `{"id":9,"method":"unknown"}`, `{"method":"exit"}`))
	require.NoError(t, err)
	var codes []string
	for _, match := range regexp.MustCompile(`"code":(-\d+)|"(result)":`).FindAllStringSubmatch(output, -1) {
		codes = append(codes, match[1]+match[2])
	}
	assert.Equal(t, "-32002 result -32600 -32700 -32700 -32600 -32600 -32600 -32600 -32601 -32602 -32602 result -32603 result -32600", strings.Join(codes, " "))

	_, err = serve(framed(initialize, `{"method":"exit"}`))
	assert.ErrorIs(t, err, lsp.ErrNoShutdown)
}

func TestANewerEditCancelsTheOlderCheck(t *testing.T) {
	started := make(chan struct{})
	checker := fakeChecker{check: func(ctx context.Context, text string) error {
		if text == "slow" {
			close(started)
			<-ctx.Done()
			return ctx.Err()
		}
		panic(text)
	}}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	ended := make(chan error)
	go func() { ended <- lsp.Serve(t.Context(), serverIn, serverOut, io.Discard, checker) }()
	client, err := testlsp.Start(clientIn, clientOut, nil)
	require.NoError(t, err)
	require.NoError(t, client.Send("a.yaml", "slow"))
	<-started
	found, err := client.Edit("a.yaml", "newer")
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.Contains(t, found[0].Message, "please report it: newer")
	require.NoError(t, client.Stop())
	assert.NoError(t, <-ended)
}

func FuzzAnyMessage(f *testing.F) {
	f.Add(`{"method":"textDocument/didChange","params":{"textDocument":{"uri":"a"},"contentChanges":[{"range":{"start":{"line":5},"end":{"line":-1}}}]}}`)
	f.Fuzz(func(t *testing.T, body string) {
		if strings.Contains(body, "exit") {
			t.Skip("this one may end it")
		}
		output, _ := serve(framed(initialize, `{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"a","text":"é\n"}}}`, body, `{"id":"last","method":"a"}`))
		assert.Contains(t, output, `"id":"last"`)
	})
}
