package git

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
)

// store reads the files of one commit through one git process, started on first use.
type store struct {
	repository
	commit string
	files  []*entry
	// missing has the objects that a partial clone lacks.
	missing map[string]bool

	index       func() map[string]staged
	submodules  func() []repository
	conversions func() map[string]conversion

	mutex    sync.Mutex
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	failure  error
}

func newStore(from repository, commit string) (*store, error) {
	s := &store{repository: from, commit: commit, missing: map[string]bool{}, index: sync.OnceValue(from.readIndex)}
	s.submodules, s.conversions = sync.OnceValue(s.findSubmodules), sync.OnceValue(s.findConversions)
	// Any other command ends at the first object that it may not fetch.
	objects, err := s.output("", "rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=print", commit)
	for object := range strings.FieldsSeq(objects) {
		if object, isMissing := strings.CutPrefix(object, "?"); isMissing {
			s.missing[object] = true
		}
	}
	return s, err
}

// isLeftOut tells a file that a sparse checkout has on neither side.
func (s *store) isLeftOut(path, object string) bool {
	return s.missing[object] && s.index()[path].isSparse
}

// measure gives each file its size.
func (s *store) measure() error {
	var objects strings.Builder
	for _, file := range s.files {
		if !s.missing[file.object] {
			objects.WriteString(file.object + "\n")
		}
	}
	text, err := s.output(objects.String(), "cat-file", "--buffer", "--batch-check=%(objectsize)")
	sizes := strings.NewReader(text)
	for _, file := range s.files {
		if err == nil && !s.missing[file.object] {
			_, err = fmt.Fscan(sizes, &file.size)
		}
	}
	return err
}

// lacks returns the error for something that a partial clone was not sent.
func (s *store) lacks(what string) error {
	key, _, _ := strings.Cut(s.setting("--name-only", "--get-regexp", `^remote\..*\.promisor$`), "\n")
	remote := cmp.Or(strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".promisor"), "origin")
	command := "git"
	if s.gitDir != "" {
		command += fmt.Sprintf(" -C %q", s.folder)
	}
	return fmt.Errorf("this partial clone lacks %s of the base, and a check fetches nothing; get it with: %s fetch --refetch --no-filter %s %s",
		what, command, remote, s.commit)
}

// require fails, now and on closing, if a file is missing.
func (s *store) require(file *entry) error {
	if !s.missing[file.object] {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.failure == nil {
		s.failure = s.lacks(file.path)
	}
	return s.failure
}

func (s *store) start() error {
	process := s.command("cat-file", "--batch")
	requests, inErr := process.StdinPipe()
	answers, outErr := process.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	s.process, s.requests, s.answers = process, requests, bufio.NewReader(answers)
	return nil
}

func (s *store) read(object string) ([]byte, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.failure != nil {
		return nil, s.failure
	}
	content, err := s.ask(object)
	if err != nil {
		s.failure = fmt.Errorf("git cannot give the object %s: %w", object, err)
	}
	return content, s.failure
}

func (s *store) ask(object string) ([]byte, error) {
	if s.process == nil {
		if err := s.start(); err != nil {
			return nil, err
		}
	}
	if _, err := fmt.Fprintln(s.requests, object); err != nil {
		return nil, err
	}
	header, err := s.answers.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var size int
	if _, err := fmt.Sscanf(header, object+" blob %d", &size); err != nil {
		return nil, errors.New("it is missing")
	}
	content := make([]byte, size+len("\n"))
	_, err = io.ReadFull(s.answers, content)
	return content[:size], err
}

func (s *store) close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.process == nil {
		return s.failure
	}
	return cmp.Or(s.failure, errors.Join(s.requests.Close(), s.process.Wait()))
}
