// Package files is how Terraform code reaches files, always through a source.FS.
// A [Store] names them and keeps their texts for a whole run. A [Folder] is one
// root module's view of it: paths start there, and reading spends its budget.
package files

import (
	"maps"
	"path/filepath"
	"sync"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
)

// Use says how code reads a file.
type Use uint8

// The uses, of which a file may have several.
const (
	// AsText is any reading.
	AsText Use = 1 << iota
	// AsTemplate is for a file that makes sense only once it is rendered.
	AsTemplate
	// AsManifest is for a file that a manifest is decoded from, or would be with other values.
	AsManifest
)

// A Store holds the files that a run has read. It is safe for concurrent use.
type Store struct {
	FS source.FS
	// Lines gives the lines of those files, and is told which hold a secret.
	Lines *source.Lines

	workingDir string
	given      map[string]string
	inFull     bool

	mutex     sync.Mutex
	absolutes map[string]string
	texts     map[string]string
	values    map[string]*partial.Value
	uses      map[string]Use
}

// NewStore returns an empty store. Names are what positions call files, by absolute
// path. Any other file is named from the working directory, or else in full.
func NewStore(fs source.FS, names map[string]string, inFull bool) (*Store, error) {
	workingDir, err := filepath.Abs(".")
	s := &Store{FS: fs, workingDir: workingDir, given: names, inFull: inFull,
		absolutes: map[string]string{}, texts: map[string]string{}, values: map[string]*partial.Value{}, uses: map[string]Use{}}
	s.Lines = source.NewLines(func(name string) []byte { return []byte(s.Text(name)) })
	return s, err
}

// Name returns what positions call a file.
func (s *Store) Name(absolute string) string {
	name, given := s.given[absolute]
	if !given {
		name = absolute
		if relative, err := filepath.Rel(s.workingDir, absolute); err == nil && !s.inFull {
			name = relative
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.absolutes[name] = absolute
	return name
}

// IsGiven reports whether NewStore was told a file's name.
func (s *Store) IsGiven(absolute string) bool { return s.given[absolute] != "" }

// Absolute is the reverse of Name, and "" for a name that it never gave.
func (s *Store) Absolute(name string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.absolutes[name]
}

// Remember keeps a text for excerpts.
func (s *Store) Remember(name, text string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.texts[name] = text
}

// Text returns the text of a file that positions name, or "" if it was not read.
func (s *Store) Text(name string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.texts[name]
}

// Note records a use of a file.
func (s *Store) Note(absolute string, use Use) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if absolute != "" {
		s.uses[absolute] |= use
	}
}

// Uses returns how code has used files, by absolute path.
func (s *Store) Uses() map[string]Use {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return maps.Clone(s.uses)
}

// value returns a file as a string, calling read only the first time that it succeeds.
func (s *Store) value(absolute string, read func() (string, error)) (*partial.Value, error) {
	s.mutex.Lock()
	known := s.values[absolute]
	s.mutex.Unlock()
	if known != nil {
		return known, nil
	}
	text, err := read()
	if err != nil {
		return nil, err
	}
	name := s.Name(absolute)
	known = partial.FileText(name, text)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.values[absolute], s.texts[name] = known, text
	return known, nil
}
