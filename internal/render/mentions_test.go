package render_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/render"
)

func TestMentionsAgreesWithContains(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(most int) string {
		text := make([]byte, random.IntN(most))
		for i := range text {
			text[i] = "abx"[random.IntN(3)]
		}
		return string(text)
	}
	for range 5000 {
		text, word := letters(12), letters(5)
		require.Equal(t, strings.Contains(text, word), render.Mentions([]byte(text), word), "%q in %q", word, text)
	}
}
