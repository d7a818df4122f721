//go:build acceptance

package admission_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testcluster"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func TestStoriesAgreeWithARealServer(t *testing.T) {
	cluster := testcluster.Start(t, "PodSecurity")
	inNamespace := func(text string, i int) []*tree.Value {
		return in.Values(t, strings.ReplaceAll(text, "NS", fmt.Sprintf("story%d", i)))
	}
	var all []*tree.Value
	for i, story := range stories {
		all = append(all, inNamespace(story.cluster, i)...)
	}
	// The server loads policies in the background. Once the last is at work, all are.
	all = append(all, inNamespace(onPod(requires("false")), len(stories))...)
	_, _, err := cluster.Apply(t, in.Value(t, "{apiVersion: v1, kind: List}").With("items", tree.NewList(all, tree.Pos{})))
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		_, _, err := cluster.Apply(t, inNamespace(pod("", ""), len(stories))[0], "--dry-run=server")
		return err != nil
	}, time.Minute, 200*time.Millisecond)

	for i, story := range stories {
		assert.EventuallyWithT(t, func(c *assert.CollectT) { // parameters load in the background too
			_, warnings, refusal := cluster.Apply(t, inNamespace(story.object, i)[0], "--dry-run=server")
			assert.Equal(c, strings.HasPrefix(story.want, "error"), refusal != nil, "%s: %v", story.name, refusal)
			assert.Equal(c, strings.HasPrefix(story.want, "warning"), warnings != "", "%s: %s", story.name, warnings)
		}, 30*time.Second, 200*time.Millisecond)
	}
}
