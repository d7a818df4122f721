package lsp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
)

// stream frames messages. The library's own ends the connection at the first
// message that it cannot read; this one answers that with an error, and goes on.
type stream struct {
	in    *bufio.Reader
	mutex sync.Mutex
	out   io.Writer
}

func (s *stream) Close() error { return nil }

func (s *stream) WriteObject(message any) error {
	var framed bytes.Buffer
	if err := (jsonrpc2.VSCodeObjectCodec{}).WriteObject(&framed, message); err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, err := framed.WriteTo(s.out)
	return err
}

func (s *stream) ReadObject(message any) error {
	for {
		body, err := s.readBody()
		if err != nil {
			return err
		}
		var head struct{ ID json.RawMessage }
		problem := &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "this is no request"}
		if !json.Valid(body) {
			problem = &jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: "this is not JSON"}
		} else if bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) && json.Unmarshal(body, &head) == nil && json.Unmarshal(body, message) == nil {
			return nil
		}
		if err := s.WriteObject(map[string]any{"jsonrpc": "2.0", "id": head.ID, "error": problem}); err != nil {
			return err
		}
	}
}

// readBody passes over all that comes before a header with a length.
func (s *stream) readBody() ([]byte, error) {
	length := int64(-1)
	for {
		line, err := s.in.ReadString('\n')
		if err != nil {
			return nil, err
		}
		if _, value, found := strings.Cut(strings.ToLower(line), "content-length:"); found {
			if length, err = strconv.ParseInt(strings.TrimSpace(value), 10, 32); err != nil {
				length = -1
			}
		} else if strings.TrimSpace(line) == "" && length >= 0 {
			var body bytes.Buffer // it grows with what comes, not with what is announced
			_, err = io.CopyN(&body, s.in, length)
			return body.Bytes(), err
		}
	}
}
