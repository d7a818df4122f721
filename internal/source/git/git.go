// Package git reads a revision of a repository as a file system, by running the
// git program. Nothing is checked out, and neither the index nor the working
// tree is touched. Mount a [Revision] over its Root with source.Mount, and every
// reader sees the files as they were.
package git

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// Revision is the files of one commit. It is safe for concurrent use.
type Revision struct {
	// Root is the top folder of the working tree.
	Root string

	entries map[string]*entry
	stores  []*store
}

// Open reads the list of files that a revision has, in the repository that holds folder.
func Open(folder, revision string) (*Revision, error) {
	top, err := output(folder, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	r := &Revision{Root: filepath.FromSlash(strings.TrimSuffix(top, "\n")), entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}}
	commit, err := output(r.Root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("git knows no commit %q in %s; fetch it first, since a clone made for CI often has only one commit", revision, r.Root)
	}
	return r, r.list(".", strings.TrimSpace(commit))
}

// list adds the files of a commit, of the repository or of the submodule at a folder.
func (r *Revision) list(folder, commit string) error {
	objects := &store{folder: filepath.Join(r.Root, folder)}
	listing, err := output(objects.folder, "ls-tree", "-r", "-t", "-z", "--long", "--full-tree", commit)
	if err != nil {
		return err
	}
	r.stores = append(r.stores, objects)
	for record := range strings.SplitSeq(listing, "\x00") {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head) // mode, type, object and size
		name = path.Join(folder, name)
		parent := r.entries[path.Dir(name)]
		if len(fields) != 4 || parent == nil || r.entries[name] != nil {
			continue
		}
		added := &entry{name: path.Base(name), object: fields[2], store: objects}
		added.size, _ = strconv.ParseInt(fields[3], 10, 64) // a folder has none
		r.entries[name], parent.children = added, append(parent.children, added)
		switch {
		case fields[0] == "120000":
			added.mode = fs.ModeSymlink
		case fields[1] == "tree":
			added.mode = fs.ModeDir
		case fields[1] == "commit":
			added.mode = fs.ModeDir
			// A submodule that is not checked out is empty in the working tree too.
			if _, err := os.Lstat(filepath.Join(r.Root, name, ".git")); err == nil {
				if err := r.list(name, added.object); err != nil {
					return fmt.Errorf("submodule %s: %w", name, err)
				}
			}
		}
	}
	return nil
}

// Close ends the git processes. It fails if one of them could not give a file,
// which a reader that passes over unreadable files would have hidden.
func (r *Revision) Close() error {
	var failures []error
	for _, objects := range r.stores {
		failures = append(failures, objects.close())
	}
	return errors.Join(failures...)
}

func command(folder string, args ...string) *exec.Cmd {
	git := exec.Command("git", args...)
	// A partial clone would fetch what it lacks, and a check opens no connection.
	git.Dir, git.Env = folder, append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	return git
}

func output(folder string, args ...string) (string, error) {
	text, err := command(folder, args...).Output()
	var failed *exec.ExitError
	if errors.As(err, &failed) {
		return "", fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(failed.Stderr))
	} else if err != nil {
		return "", fmt.Errorf("cannot run git: %w", err)
	}
	return string(text), nil
}

// store reads the objects of one repository through one git process, started on first use.
type store struct {
	folder string

	mutex    sync.Mutex
	process  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	failure  error
}

func (s *store) start() error {
	process := command(s.folder, "cat-file", "--batch")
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
		s.failure = fmt.Errorf("git cannot give the object %s, which a partial clone may lack: %w", object, err)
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
