package celeval

import (
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// ShownLength is the number of characters of an expression or its message that are shown.
const ShownLength = 400

// Shown returns an expression on one line, for a diagnostic.
func Shown(expression string) string {
	return tree.Shorten(strings.Join(strings.Fields(expression), " "), ShownLength)
}

// FirstLine returns an error's text without the excerpt that CEL draws below it.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// Message returns the result of a messageExpression, or "" where the server would
// fall back to the fixed message.
func Message(result ref.Val, err error) string {
	text, _ := result.(types.String)
	message := strings.TrimSpace(string(text))
	if err != nil || len(message) > celconfig.MaxEvaluatedMessageExpressionSizeBytes || strings.Contains(message, "\n") {
		return ""
	}
	return message
}
