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

// This needs a server of 1.36 or later, which scripts/confirm-release gives it.
func TestMutationsAgreeWithARealServer(t *testing.T) {
	cluster := testcluster.Start(t, "PodSecurity")
	apply := func(text string, i int, flags ...string) (*tree.Value, error) {
		list := tree.NewList(in.Values(t, strings.ReplaceAll(text, "NS", fmt.Sprintf("story%d", i))), tree.Pos{})
		object := in.Value(t, "{apiVersion: v1, kind: List}").With("items", list)
		if list.Len() == 1 {
			object = list.Items()[0]
		}
		answer, _, err := cluster.Apply(t, object, flags...)
		return answer, err
	}
	last := len(mutations)
	if _, err := apply(mutating("", "pods", "", label("a")), last, "--dry-run=server"); err != nil {
		require.ErrorContains(t, err, `no matches for kind "MutatingAdmissionPolicy"`)
		t.Skip("this server has no MutatingAdmissionPolicy")
	}
	_, err := apply(thingCRD, 0)
	require.NoError(t, err)
	for i, story := range mutations {
		_, err := apply(namespace("")+story.cluster, i)
		require.NoError(t, err, story.name)
	}
	// The server loads policies and schemas in the background. Once the last is at work, all are.
	_, err = apply(namespace("")+mutating("", "things", "", label("last")), last)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		answer, _ := apply(thing, last, "--dry-run=server")
		return answer.Dig("metadata", "labels", "last") != nil
	}, time.Minute, 200*time.Millisecond)

	for i, story := range mutations {
		assert.EventuallyWithT(t, func(c *assert.CollectT) {
			answer, refusal := apply(story.object, i, "--dry-run=server")
			if assert.Equal(c, story.path == "", refusal != nil, "%s: %v", story.name, refusal) && refusal == nil {
				assert.Equal(c, in.Value(t, story.want).ToGo(), at(answer, story.path), story.name)
			}
		}, 10*time.Second, 200*time.Millisecond)
	}
}
