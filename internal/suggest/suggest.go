// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"iter"
	"strings"
	"unicode"
)

// longestName bounds the work on a key that is no name at all.
const longestName = 100

// Closest returns the candidate nearest to name, or "" if none is near. Case,
// "_" and "-" count last, and ties go to the first in alphabetical order.
func Closest(name string, candidates iter.Seq[string]) string {
	if name == "" || len(name) > longestName {
		return ""
	}
	folded := fold(name)
	limit := min(1+len(folded)/5, 3)
	best, bestScore := "", 0
	for candidate := range candidates {
		other := fold(candidate)
		if candidate == name || abs(len(other)-len(folded)) > limit {
			continue
		}
		edits := distance(folded, other)
		if edits > limit || edits >= max(len(folded), len(other)) {
			continue
		}
		score := edits*longestName + distance(name, candidate)
		if best == "" || score < bestScore || score == bestScore && candidate < best {
			best, bestScore = candidate, score
		}
	}
	return best
}

// IsOnlyTypoOf reports whether written is a typo of name, and near no other of the candidates.
func IsOnlyTypoOf(written, name string, candidates iter.Seq[string]) bool {
	return IsTypo(written, name) && Closest(written, func(yield func(string) bool) {
		for candidate := range candidates {
			if candidate != name && !yield(candidate) {
				return
			}
		}
	}) == ""
}

// IsTypo reports whether written is name but for case and one wrong, missing, extra
// or swapped letter. A digit makes another name: RoleV7 is no typo of RoleV6.
func IsTypo(written, name string) bool {
	digits := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) {
				return r
			}
			return -1
		}, text)
	}
	return len(written) <= longestName && digits(written) == digits(name) && distance(fold(written), fold(name)) <= 1
}

// searchesPerResource is far more mistakes than anyone reads at once.
const searchesPerResource = 100

// A Budget keeps the cost of suggestions linear: each search reads every
// candidate, so only the first mistakes of a resource get one. The zero Budget is full.
type Budget struct{ spent int }

// Spend reports whether there may be one more search.
func (b *Budget) Spend() bool {
	b.spent++
	return b.spent <= searchesPerResource
}

func fold(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "_", ""), "-", "")
}

func abs(n int) int { return max(n, -n) }

// distance counts insertions, deletions, changes and swaps of neighbours. The
// swap, the commonest slip of a typist, is why this is no plain Levenshtein.
func distance(a, b string) int {
	rows := make([]int, 3*(len(b)+1))
	before, previous, current := rows[:len(b)+1], rows[len(b)+1:2*(len(b)+1)], rows[2*(len(b)+1):]
	for j := range previous {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		current[0] = i
		for j := 1; j <= len(b); j++ {
			change := previous[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			current[j] = min(change, previous[j]+1, current[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				current[j] = min(current[j], before[j-2]+1)
			}
		}
		before, previous, current = previous, current, before
	}
	return previous[len(b)]
}
