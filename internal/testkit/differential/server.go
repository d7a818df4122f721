package differential

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/testkit/testcluster"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
)

// Server is a real kube-apiserver, with the suite that stands for it.
type Server struct {
	*Suite
	// Release is such as "1.34".
	Release string
	// own stands for the program's own release, if it plays an older one.
	own    *Suite
	gates  string
	client rest.Interface
	// storing is held while an old object is stored, since it may take an address that another wants.
	storing sync.Mutex
}

// Start takes what NewSuite does, but for the release, which is that of the kube-apiserver on PATH.
func Start(t testing.TB, folder, gates string) *Server {
	t.Helper()
	config := testcluster.StartWithGates(t, gates).Config
	config.WarningHandler = rest.NoWarnings{}
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	require.NoError(t, err)
	text, err := client.Get().AbsPath("/version").DoRaw(t.Context())
	require.NoError(t, err)
	var version struct{ Major, Minor, EmulationMinor string }
	require.NoError(t, json.Unmarshal(text, &version))

	s := &Server{Release: version.Major + "." + cmp.Or(version.EmulationMinor, version.Minor), gates: gates, client: client}
	s.Suite = NewSuite(t, folder, s.Release, gates)
	if own := version.Major + "." + version.Minor; own != s.Release {
		s.own = NewSuite(t, folder, own, gates)
	}
	for _, crd := range s.read(t, "crds/*.yaml") {
		require.NoError(t, s.apply(crd.Kind, crd.Object).Do(t.Context()).Error())
	}
	for _, sample := range s.Samples {
		require.EventuallyWithT(t, func(c *assert.CollectT) { // a new CRD takes a moment to be served
			answer, err := s.Ask(t.Context(), sample)
			require.NoError(c, err)
			assert.Empty(c, answer.Create+answer.Apply, sample.History)
			if !s.isOfOwnRelease(sample, answer) {
				assert.Empty(c, Disagreement(answer, s.Judge(sample)), sample.History)
			}
		}, 20*time.Second, 10*time.Millisecond)
	}
	return s
}

// isOfOwnRelease reports whether a server that plays an older release has answered as its
// own would. Only its feature gates go back, and a rule that has none stays as it is.
func (s *Server) isOfOwnRelease(request Request, answer Answer) bool {
	if s.own == nil {
		return false
	}
	var err error
	request.Kind, err = s.own.KindOf(request.Object)
	return err == nil && Disagreement(answer, s.own.Judge(request)) == ""
}

// Answer is what the server says to the dry runs of a request.
type Answer struct {
	// Create and Apply are the reasons to refuse. One is empty if it is accepted.
	Create, Apply string
	Warnings      []string
	// Export is an update's old object as the server stored it.
	Export *tree.Value
}

// IsRefused reports whether there is no way to get the object in.
func (a Answer) IsRefused() bool { return a.Create != "" && a.Apply != "" }

// ErrNotStored says that the server would not take the old object of an update as a new one.
var ErrNotStored = errors.New("the old object cannot be stored")

// Ask tries a create and a server-side apply. For an update, it stores the old object
// for the time of an apply by the same manager.
func (s *Server) Ask(ctx context.Context, request Request) (answer Answer, err error) {
	if request.Old != nil {
		return s.askUpdate(ctx, request)
	}
	post := s.address(s.client.Post(), request.Kind, request.Object).SetHeader("Content-Type", "application/json").Body(Encode(request.Object))
	answer.Create, answer.Warnings, err = dryRun(ctx, post)
	if answer.Apply = answer.Create; err == nil && request.Object.Dig("metadata", "name").Text() != "" { // there is no apply without a name
		answer.Apply, _, err = dryRun(ctx, s.apply(request.Kind, request.Object))
	}
	return answer, err
}

func (s *Server) askUpdate(ctx context.Context, request Request) (answer Answer, err error) {
	err = s.whileStored(ctx, request, func(export *tree.Value) error {
		answer.Export = export
		answer.Apply, answer.Warnings, err = dryRun(ctx, s.apply(request.Kind, request.Object))
		answer.Create = answer.Apply
		return err
	})
	return answer, err
}

// whileStored applies the old object of an update, calls ask with the server's export of it, and deletes it.
func (s *Server) whileStored(ctx context.Context, request Request, ask func(export *tree.Value) error) error {
	if request.Kind.Scope != kinds.Namespaced || request.Kind.Kind == "Service" {
		s.storing.Lock()
		defer s.storing.Unlock()
	}
	var isNew bool
	export, err := s.apply(request.Kind, request.Old).Do(ctx).WasCreated(&isNew).Raw()
	if err != nil || !isNew {
		return errors.Join(ErrNotStored, err)
	}
	resources, problems := manifest.Parse("export.json", export)
	if problems.HasErrors() {
		return problems.Err()
	}
	err = ask((*tree.Value)(resources[0]))
	name := request.Old.Dig("metadata", "name").Text()
	return errors.Join(err, s.address(s.client.Delete(), request.Kind, request.Old).Name(name).Do(ctx).Error())
}

func (s *Server) apply(kind *kinds.Kind, resource *tree.Value) *rest.Request {
	return s.address(s.client.Patch(types.ApplyPatchType), kind, resource).Name(resource.Dig("metadata", "name").Text()).Body(Encode(resource))
}

func (s *Server) address(request *rest.Request, kind *kinds.Kind, resource *tree.Value) *rest.Request {
	return s.place(request, kind, resource).Param("fieldValidation", "Strict")
}

func (s *Server) place(request *rest.Request, kind *kinds.Kind, resource *tree.Value) *rest.Request {
	prefix := "/apis/"
	if kind.Group == "" {
		prefix = "/api/"
	}
	namespace := resource.Dig("metadata", "namespace").Text()
	if namespace == "" {
		namespace = stored.DefaultNamespace
	}
	return request.AbsPath(prefix+kind.APIVersion).NamespaceIfScoped(namespace, kind.Scope == kinds.Namespaced).Resource(kind.Plural).
		Param("fieldManager", "differential")
}

func dryRun(ctx context.Context, request *rest.Request) (refusal string, warnings []string, err error) {
	result := request.Param("dryRun", "All").Do(ctx)
	for _, warning := range result.Warnings() {
		if !strings.Contains(warning.Text, " is deprecated in v1.") { // the API itself
			warnings = append(warnings, warning.Text)
		}
	}
	if err = result.Error(); err == nil || isUnreachable(err) {
		return "", warnings, err
	}
	return strings.ReplaceAll(err.Error(), "\n", " "), nil, nil
}

// isUnreachable leaves out a request that is cut off because its handler panics. That is a refusal too.
func isUnreachable(err error) bool {
	unreachable := new(url.Error)
	return errors.As(err, &unreachable) && !strings.Contains(err.Error(), "INTERNAL_ERROR")
}

// Encode returns a tree without unknowns as JSON.
func Encode(value *tree.Value) []byte {
	text, _ := json.Marshal(value.ToExactGo()) // which cannot fail for such a tree
	return text
}

// Decode returns the resource in a JSON text.
func Decode(t testing.TB, text []byte) *tree.Value {
	t.Helper()
	resources, problems := manifest.Parse("resource.json", text)
	require.Empty(t, problems)
	require.Len(t, resources, 1)
	return (*tree.Value)(resources[0])
}
