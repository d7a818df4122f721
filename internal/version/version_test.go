package version

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAReleaseComesBeforeTheBuildsOwnVersion(t *testing.T) {
	assert.Equal(t, "devel", String())
	release = "1.2.3"
	t.Cleanup(func() { release = "" })
	assert.Equal(t, "1.2.3", String())
}
