package differential

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"

	"github.com/morphcheck/morphcheck/dryrun"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Reply is what a client gets for a PUT: the stored object, or an error.
type Reply struct {
	Object *tree.Value
	Err    error
}

// Put is one PUT, with the replies of the real server and of package dryrun.
type Put struct {
	Request
	Theirs, Ours Reply
}

// StatusRequests is Requests for updates of the manifests that have a status of some size.
func (s *Suite) StatusRequests(t testing.TB, seed uint64) func() Request {
	samples, made := s.read(t, "status/*.yaml"), 0
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // it must repeat
	mutants := newMutator(samples, random)
	return func() Request {
		for {
			made++
			original, mutant := mutants.next()
			mutant.Old = original.Object
			// The subresource reads nothing else of a request, and package dryrun does not decode the rest.
			if tree.Equal(mutant.Object.Without("status"), original.Object.Without("status")) {
				if request, ok := s.Apart(mutant, made); ok {
					return request
				}
			}
		}
	}
}

// NewDryRun returns the offline server that stands for this one.
func (s *Server) NewDryRun(t testing.TB) *dryrun.Server {
	offline, err := dryrun.New(s.registry, dryrun.FeatureGates(s.gates))
	require.NoError(t, err)
	return offline
}

// AskPut stores the old object of an update, and tries a PUT on it. For an odd seed that is
// the new manifest. For an even one it is the stored object with one edit, as a controller sends it.
func (s *Server) AskPut(ctx context.Context, offline *dryrun.Server, request Request, seed uint64) (put Put, err error) {
	err = s.whileStored(ctx, request, func(export *tree.Value) error {
		request.Old = export
		if random := rand.New(rand.NewPCG(seed, 0)); seed%2 == 0 { //nolint:gosec // it must repeat
			request.Object = stored.EditMetadata(export, func(metadata *tree.Value) *tree.Value { return metadata.Without("managedFields") })
			request.History += "; its old side as stored"
			_, mutant := newMutator([]Request{request}, random).next()
			request.Object, request.History = mutant.Object, mutant.History
		} else if random.IntN(10) > 0 {
			request.Object = withVersionOf(export, request.Object)
		}
		put = Put{Request: request, Ours: offlineReply(ctx, offline.Update, request)}
		put.Theirs, err = reply(ctx, s.put(request).Param("dryRun", "All"))
		return err
	})
	return put, err
}

// AskStatus stores the old object of an update with its status, and tries a PUT of the new status.
func (s *Server) AskStatus(ctx context.Context, offline *dryrun.Server, request Request) (put Put, err error) {
	err = s.whileStored(ctx, request, func(export *tree.Value) error {
		first := Request{Kind: request.Kind, Old: export, Object: withVersionOf(export, request.Old)}
		held, err := reply(ctx, s.put(first).SubResource("status"))
		if err = errors.Join(err, held.Err); err != nil {
			return err
		}
		request.Old, request.Object = held.Object, withVersionOf(held.Object, request.Object)
		put = Put{Request: request, Ours: offlineReply(ctx, offline.UpdateStatus, request)}
		put.Theirs, err = reply(ctx, s.put(request).SubResource("status").Param("dryRun", "All"))
		return err
	})
	return put, err
}

func withVersionOf(export, object *tree.Value) *tree.Value {
	return stored.EditMetadata(object, func(metadata *tree.Value) *tree.Value {
		return metadata.With("resourceVersion", export.Dig("metadata", "resourceVersion"))
	})
}

// put leaves unknown fields to the server's default, as client-go does.
func (s *Server) put(request Request) *rest.Request {
	return s.place(s.client.Put(), request.Kind, request.Old).Name(request.Old.Dig("metadata", "name").Text()).
		SetHeader("Content-Type", "application/json").Body(Encode(request.Object))
}

func reply(ctx context.Context, request *rest.Request) (Reply, error) {
	result := request.Do(ctx)
	if err := result.Error(); isUnreachable(err) {
		return Reply{}, err
	} else if err != nil {
		return Reply{Err: err}, nil
	}
	text, _ := result.Raw()
	object, found := yamljson.ParseJSON("reply.json", text)
	return Reply{Object: object}, found.Err()
}

func offlineReply(ctx context.Context, send func(context.Context, runtime.Object, runtime.Object) error, request Request) Reply {
	var object, old unstructured.Unstructured
	err := errors.Join(kubejson.Unmarshal(Encode(request.Object), &object.Object), kubejson.Unmarshal(Encode(request.Old), &old.Object))
	if err == nil {
		err = send(ctx, &object, &old)
	}
	value, _ := tree.FromGo(object.Object)
	return Reply{value, err}
}
