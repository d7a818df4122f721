package render

import (
	"bytes"
	"strings"
)

// rareFirst are letters from the rarest in manifests on.
const rareFirst = "jqzxQJZXDRKHwyf"

// Mentions is bytes.Contains for large texts. That stops at each match of the word's first
// letter, which in YAML may be every tenth byte, so this starts at the word's rarest letter.
func Mentions(text []byte, word string) bool {
	start := 0
	for i := range len(rareFirst) {
		if at := strings.IndexByte(word, rareFirst[i]); at >= 0 {
			start = at
			break
		}
	}
	for from := start; from <= len(text); from++ {
		at := bytes.Index(text[from:], []byte(word[start:]))
		if at < 0 {
			return false
		}
		if from += at; string(text[from-start:from]) == word[:start] {
			return true
		}
	}
	return false
}
