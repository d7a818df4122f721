package reference

import (
	"slices"
	"strings"
)

// longestName is that of an object, and longestLabel that of a key and a value together.
const (
	longestName  = 253
	longestLabel = longestName + 2*(63+1)
)

// spelling finds the near misses of a name at a cost that does not follow the number of names.
// Two names that are one edit or one swap apart become equal if each loses at most one letter.
type spelling struct {
	// byDigits has the names that are not indexed yet. Only those with the same digits can be near.
	byDigits  map[string][]string
	byVariant map[word][]string
}

func newSpelling() spelling { return spelling{map[string][]string{}, map[word][]string{}} }

// add takes each name once.
func (s spelling) add(name string) {
	if len(name) <= longestLabel {
		s.byDigits[digitsOf(name)] = append(s.byDigits[digitsOf(name)], name)
	}
}

// near returns the near misses of a name, sorted.
func (s spelling) near(name string) (found []string) {
	if len(name) > longestLabel {
		return nil
	}
	for _, other := range s.byDigits[digitsOf(name)] {
		eachVariant(other, func(variant word) { s.byVariant[variant] = append(s.byVariant[variant], other) })
	}
	delete(s.byDigits, digitsOf(name))
	eachVariant(name, func(variant word) {
		for _, other := range s.byVariant[variant] {
			if isNearMiss(name, other) {
				found = append(found, other)
			}
		}
	})
	slices.Sort(found)
	return slices.Compact(found)
}

// eachVariant visits a name, and the name less each one of its letters.
func eachVariant(name string, visit func(word)) {
	visit(wordOf(name))
	for i := range len(name) {
		if !isNumber(name[i:i+1]) && (i == 0 || name[i] != name[i-1]) {
			visit(wordOf(name[:i]).with(name[i+1:]))
		}
	}
}

func digitsOf(name string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, name)
}

// isNearMiss reports whether two names are one edit or one swap apart. A digit makes a sibling, as
// db-2 is one of db-1, and so does another letter in a word of one or two: zone-b, db-ro.
func isNearMiss(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	if a == b || len(a) > len(b)+1 || digitsOf(a) != digitsOf(b) {
		return false
	}
	i := 0
	for i < len(b) && a[i] == b[i] {
		i++
	}
	switch {
	case len(a) > len(b):
		return a[i+1:] == b[i:]
	case a[i+1:] == b[i+1:]:
		return strings.EqualFold(a, b) || max(wordLengthAt(a, i), wordLengthAt(b, i)) > 2
	}
	return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
}

// wordLengthAt returns the number of letters in the word that a position is in.
func wordLengthAt(name string, i int) int {
	const separators = "-._/:=0123456789"
	start := strings.LastIndexAny(name[:i], separators) + 1
	return i + 1 + strings.IndexAny(name[i+1:]+"-", separators) - start
}

// halves returns two texts of which a name, and each near miss of it, has at least one.
func halves(name string) []string {
	const shortest = 3
	if len(name) < shortest {
		return []string{""}
	}
	return []string{name[:len(name)/2], name[len(name)/2+1:]}
}
