package limits

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachChildHasItsOwnStepsUntilTheRootHasNone(t *testing.T) {
	root := NewBudget()
	first := root.Child()
	assert.False(t, first.Spend(Steps+1))
	assert.Contains(t, first.Exceeded(), "one instance or local")

	children := 0
	for root.Child().Spend(Steps) {
		children++
	}
	assert.Equal(t, RootSteps/Steps-2, children)
	assert.Contains(t, root.Exceeded(), "the root module")
}

func TestWhatIsSharedIsKeptOnce(t *testing.T) {
	root := NewBudget()
	for range 100 {
		child := root.Child()
		child.Spend(1)
		child.Keep(ValueSize)
	}
	assert.False(t, root.IsRootSpent())
	for !root.IsRootSpent() {
		child := root.Child()
		child.Spend(Steps)
		child.Keep(ValueSize)
	}
	assert.Contains(t, root.Exceeded(), "elements")
}

func TestARemainderSpendsNothingOfTheOriginal(t *testing.T) {
	root := NewBudget()
	root.AddManifest(RootManifestSize)
	assert.False(t, root.Remainder().AddManifest(1))
	assert.False(t, root.IsRootSpent())
}
