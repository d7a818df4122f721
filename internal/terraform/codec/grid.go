package codec

import (
	"sort"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// markEvery is the number of characters between two marks of a grid.
const markEvery = 64

// A grid finds the offset of a line and column. It takes the same time in any
// order, and on one long line too.
type grid struct {
	text string
	// marks are the start of each line, and a place every so many characters along it.
	marks []mark
}

type mark struct{ line, column, offset int32 }

func newGrid(text string) *grid {
	g := &grid{text: text}
	line, column := int32(1), int32(1)
	for offset, r := range text {
		if column%markEvery == 1 {
			g.marks = append(g.marks, mark{line, column, int32(offset)})
		}
		if column++; r == '\n' {
			line, column = line+1, 1
		}
	}
	return g
}

func (g *grid) offsetOf(pos tree.Pos) int {
	i := sort.Search(len(g.marks), func(i int) bool {
		return g.marks[i].line > pos.Line || g.marks[i].line == pos.Line && g.marks[i].column > max(pos.Column, 1)
	}) - 1
	if i < 0 || g.marks[i].line != pos.Line {
		return max(len(g.text)-1, 0)
	}
	offset := int(g.marks[i].offset)
	for column := g.marks[i].column; column < pos.Column && offset < len(g.text); column++ {
		_, size := utf8.DecodeRuneInString(g.text[offset:])
		offset += size
	}
	return offset
}
