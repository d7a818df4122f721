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
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/testkit/testlsp"
)

// faulty stands for a fault of ours, in any check.
func faulty(string, source.FS) (check.Options, error) { panic("a fault") }

func framed(bodies ...string) (text string) {
	for _, body := range bodies {
		text += fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	return text
}

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`

func serve(input string) (output string, err error) {
	var out strings.Builder
	err = lsp.Serve(context.Background(), strings.NewReader(input), &out, io.Discard, faulty)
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
	started, goOn := make(chan struct{}), make(chan struct{})
	configure := func(file string, files source.FS) (check.Options, error) {
		if text, _ := files.ReadFile(file, 100); string(text) != "slow" {
			panic(string(text))
		}
		close(started)
		<-goOn
		return check.Options{FS: files}, nil
	}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	var sent strings.Builder
	ended := make(chan error)
	go func() {
		ended <- lsp.Serve(t.Context(), serverIn, io.MultiWriter(&sent, serverOut), io.Discard, configure)
	}()
	client, err := testlsp.Start(clientIn, clientOut, nil)
	require.NoError(t, err)
	require.NoError(t, client.Send("a.yaml", "slow"))
	<-started
	require.NoError(t, client.Send("a.yaml", "newer"))
	require.Error(t, client.Call("unknown", nil, nil), "requests are answered while a check runs")
	close(goOn)
	found, err := client.Await("a.yaml", func([]testlsp.Diagnostic) bool { return true })
	require.NoError(t, err)
	require.Len(t, found, 1)
	assert.Contains(t, found[0].Message, "please report it: newer")
	require.NoError(t, client.Stop())
	require.NoError(t, <-ended)
	assert.NotContains(t, sent.String(), `"version":1}`)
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
