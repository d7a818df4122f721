package crosscheck_test

import (
	"testing"

	"github.com/morphcheck/morphcheck/internal/testkit/testcases"
)

func TestCases(t *testing.T) { testcases.All(t) }
