package source

import (
	"bytes"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// An excerpt shows at most this many characters before and after its column.
const (
	excerptBefore = 60
	excerptAfter  = 70
)

// Excerpt is a line of source, cut at the column of a diagnostic and clipped around it.
type Excerpt struct {
	Before, From string
}

// Lines gives the lines of some files, and knows which of them hold a secret. A
// text is indexed on first use, so valid input pays nothing. It is safe for
// concurrent use, and a nil *Lines has no lines.
type Lines struct {
	read func(file string) ([]byte, tree.Pos)

	mutex  sync.Mutex
	texts  map[string]*indexedText
	hidden map[fileLine]bool
	// hiddenFiles have no line that may be shown.
	hiddenFiles map[string]bool
	// isSecret, if set, is asked before a line is shown.
	isSecret func(diag.Position) bool
}

type fileLine struct {
	file string
	line int
}

// NewLines returns the lines of the files that read knows, by the names that
// positions give them. Read returns nil for any other.
func NewLines(read func(file string) []byte) *Lines {
	return &Lines{read: func(file string) ([]byte, tree.Pos) { return read(file), tree.Pos{Line: 1, Column: 1} }}
}

// NewGuardedLines is NewLines, with no excerpt of a line for which isSecret is true.
func NewGuardedLines(read func(file string) []byte, isSecret func(diag.Position) bool) *Lines {
	lines := NewLines(read)
	lines.isSecret = isSecret
	return lines
}

// LinesAt returns the lines of a part of one file.
func LinesAt(text []byte, start tree.Pos) *Lines {
	return &Lines{read: func(file string) ([]byte, tree.Pos) {
		if file != start.Position().File {
			return nil, start
		}
		return text, start
	}}
}

// LinesOfResources returns the lines of a document with what is secret in its
// resources hidden. A Secret hides all of it, since a value may have slipped anywhere.
func LinesOfResources(document yamljson.Document, resources []yamljson.Resource) *Lines {
	lines, repeatsKeys := LinesAt(document.Text, document.Start), false
	for _, resource := range resources {
		repeatsKeys = repeatsKeys || len(resource.Warnings) > 0
		if lines.HideSecrets(resource.Value); IsSecret(resource.Value) {
			lines.HideFile(document.Start.Position().File)
		}
	}
	// What a repeated key has overwritten is in no tree, and an anchor shares a value with other lines.
	if (repeatsKeys || bytes.ContainsRune(document.Text, '&')) && (namesSecret(document.Text) && hasDataKey(document.Text)) {
		lines.HideFile(document.Start.Position().File)
	}
	return lines
}

// Hide keeps the lines of a file from first to last out of excerpts.
func (l *Lines) Hide(file string, first, last int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.hidden == nil {
		l.hidden = map[fileLine]bool{}
	}
	for line := first; line <= last; line++ {
		l.hidden[fileLine{file, line}] = true
	}
}

// HideFile keeps a whole file out of excerpts.
func (l *Lines) HideFile(file string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.hiddenFiles == nil {
		l.hiddenFiles = map[string]bool{}
	}
	l.hiddenFiles[file] = true
}

// HideSecrets hides each line on which a secret value of a resource, or its key, was written.
func (l *Lines) HideSecrets(resource *tree.Value) { l.hideSensitive(Conceal(resource)) }

func (l *Lines) hideSensitive(value *tree.Value) {
	if !value.IsSensitive() {
		return
	}
	hide := func(pos tree.Pos) { l.Hide(pos.Position().File, int(pos.Line), int(pos.Line)) }
	if value.Len() == 0 {
		hide(value.Pos())
	}
	for _, item := range value.Items() {
		l.hideSensitive(item)
	}
	for _, field := range value.Fields() {
		if value.HasSensitiveKeys() || field.Value.IsSensitive() && field.Value.Len() == 0 {
			hide(field.Pos)
		}
		l.hideSensitive(field.Value)
	}
}

// Line returns one line without its end, and false if there is none. Hidden lines
// are returned too, so it is for reading comments and never for output.
func (l *Lines) Line(file string, number int) ([]byte, bool) {
	if l == nil {
		return nil, false
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text(file).line(number)
}

// From returns the rest of a line from a position, cut after at most length characters.
// Like Line, it is never for output.
func (l *Lines) From(position diag.Position, length int) string {
	if l == nil {
		return ""
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	line, column := l.text(position.File).at(position)
	if column < 0 || column >= len(line) {
		return ""
	}
	return string(line[column:min(column+length, len(line))])
}

// IsEncrypted reports whether SOPS wrote a file, which any edit would make unreadable.
func (l *Lines) IsEncrypted(file string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text(file).encrypted()
}

// Excerpt returns the text around a position, or nil if that may hold a secret.
func (l *Lines) Excerpt(position diag.Position) *Excerpt {
	if l == nil || l.isSecret != nil && l.isSecret(position) {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.hiddenFiles[position.File] || l.hidden[fileLine{position.File, position.Line}] {
		return nil
	}
	return l.text(position.File).excerpt(position)
}

func (l *Lines) text(file string) *indexedText {
	if l.texts[file] == nil {
		if l.texts == nil {
			l.texts = map[string]*indexedText{}
		}
		text, start := l.read(file)
		indexed := index(text, start)
		indexed.ignored = sync.OnceValue(func() ignoredCodes { return readComments(file, text, int(start.Line)) })
		indexed.encrypted = sync.OnceValue(func() bool { return bytes.Contains(text, []byte("ENC[AES256_GCM,")) })
		l.texts[file] = indexed
	}
	return l.texts[file]
}

// indexedText cuts excerpts in time linear in the text, even if all of them are on one long line.
type indexedText struct {
	text  []byte
	start tree.Pos
	runes map[int][]rune
	// These are found on first use. ends gives the offset after each line.
	ends      func() []int32
	ignored   func() ignoredCodes
	encrypted func() bool
}

func index(text []byte, start tree.Pos) *indexedText {
	return &indexedText{text: text, start: start, runes: map[int][]rune{}, ends: sync.OnceValue(func() (ends []int32) {
		end := 0
		for line := range bytes.Lines(text) {
			end += len(line)
			ends = append(ends, int32(end))
		}
		return ends
	})}
}

func (t *indexedText) line(number int) ([]byte, bool) {
	i := number - int(t.start.Line)
	if i < 0 || i >= len(t.ends()) {
		return nil, false
	}
	var from int32
	if i > 0 {
		from = t.ends()[i-1]
	}
	return bytes.TrimRight(t.text[from:t.ends()[i]], " \t\r\n"), true
}

// at returns a position's line, and its index in that.
func (t *indexedText) at(position diag.Position) ([]rune, int) {
	column := position.Column - 1
	if position.Line == int(t.start.Line) {
		column -= int(t.start.Column) - 1
	}
	line, found := t.runes[position.Line]
	if !found {
		text, _ := t.line(position.Line)
		line = bytes.Runes(text)
		t.runes[position.Line] = line
	}
	return line, column
}

func (t *indexedText) excerpt(position diag.Position) *Excerpt {
	line, column := t.at(position)
	if len(line) == 0 || column < 0 {
		return nil
	}
	column = min(column, len(line))
	excerpt := &Excerpt{Before: string(line[max(column-excerptBefore, 0):column]), From: string(line[column:min(column+excerptAfter, len(line))])}
	if column > excerptBefore {
		excerpt.Before = "..." + excerpt.Before
	}
	if column+excerptAfter < len(line) {
		excerpt.From += "..."
	}
	return excerpt
}
