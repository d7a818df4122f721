// Package dryrun gives a controller's unit tests the API server's answer to a write,
// with no server: schemas, CEL rules, immutable fields, defaults and admission.
//
// A Server stores nothing. An update is given the object that the cluster holds, so the
// Server can stand in front of any fake client. When it accepts a request, it writes the
// stored form back into the object, as a client does. When it refuses, it leaves the object
// alone and returns a status error, which the functions of apimachinery's api/errors read.
// A request that cannot be judged at all, such as one of a kind with no schema, gets an
// error that is no status.
package dryrun

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/schema"
)

// Server answers as the API server of its registry's release would. It compiles each CEL
// rule once, on first use, so tests should share one. It is safe for concurrent use.
type Server struct {
	settings
	registry  *kinds.Registry
	judge     server.Server
	admission server.Admission
}

// New returns a Server for the kinds of a registry. It fails if an option is not valid.
func New(registry *schema.Registry, options ...Option) (*Server, error) {
	if registry == nil {
		return nil, errors.New("dryrun: the registry is nil")
	}
	s := &Server{registry: (*kinds.Registry)(registry), settings: settings{manager: "dryrun", scheme: runtime.NewScheme()}}
	for _, option := range options {
		option(&s.settings)
	}
	if s.manager == "" {
		return nil, errors.New("dryrun: the field manager has no name")
	}
	if err := errors.Join(s.setGates(), s.setAdmission()); err != nil {
		return nil, fmt.Errorf("dryrun: %w", err)
	}
	return s, nil
}

// Create answers a POST of a new object, typed or unstructured. The stored form has its
// defaults, a uid, a creation time and a generation, and a name made of generateName. It has
// no resource version, which is the fake client's to give. A status that is a subresource is dropped.
func (s *Server) Create(ctx context.Context, object runtime.Object) error {
	w, err := s.newWrite(object, nil, s.controller())
	if err != nil {
		return err
	}
	if w.Object.Dig("metadata", "resourceVersion").Text() != "" {
		return errVersionOnCreate()
	}
	w.Object = withGeneratedName(w.Object)
	return w.send(ctx)
}

// Update answers a PUT of object in place of old, which is the object as the cluster holds it.
// A status that is a subresource stays as it is in old. If old has a resource version
// or a uid, and object has another, the error is a conflict.
func (s *Server) Update(ctx context.Context, object, old runtime.Object) error {
	w, err := s.newUpdate(object, old)
	if err != nil {
		return err
	}
	return w.send(ctx)
}

// UpdateStatus answers a PUT to the status subresource. It takes only the status from
// object, and all else from old. A kind with no such subresource is not found.
//
// A custom resource's status is checked by its schema, and by the CEL rules of the whole
// object. A built-in kind's is checked only for its fields and their types.
func (s *Server) UpdateStatus(ctx context.Context, object, old runtime.Object) error {
	w, err := s.newUpdate(object, old)
	if err != nil {
		return err
	}
	if !w.Kind.StatusSubresource {
		return w.errNoStatus()
	}
	whole := *w.Kind
	whole.StatusSubresource = false
	w.Object, w.Kind, w.Admission = withField(w.Old, "status", w.Object.Get("status")), &whole, nil

	answer := s.judge.Answer(ctx, w.Request)
	if err := w.verdict(ctx, answer, slices.DeleteFunc(answer.Findings(), isBesideStatus)); err != nil {
		return err
	}
	return writeBack(withField(w.Old, "status", answer.Stored().Get("status")), object)
}

// Apply answers a server-side apply, which forces any conflict. Old is the object as the
// cluster holds it, or nil if there is none. The stored form records in managedFields what
// the field manager now owns, so that a later Apply removes the fields that it leaves out.
func (s *Server) Apply(ctx context.Context, object, old runtime.Object) error {
	w, err := s.newWrite(object, old, client.KubectlServerSide)
	if err != nil {
		return err
	}
	if w.Old != nil {
		w.Ownership = stored.OwnershipFor(s.manager, w.Old)
	}
	return w.send(ctx)
}

func (s *Server) controller() client.Client {
	sender := client.Controller
	sender.Lax = !s.strict
	return sender
}

// write is one request, with the Go object that it was read from.
type write struct {
	server.Request
	server *Server
	target runtime.Object
}

func (s *Server) newWrite(object, old runtime.Object, sender client.Client) (*write, error) {
	w := &write{Request: server.Request{Client: sender, Admission: s.admission}, server: s, target: object}
	var err error
	if w.Object, err = s.read(object); err != nil {
		return nil, fmt.Errorf("dryrun: %w", err)
	}
	handle, err := s.registry.For(w.Object)
	if err != nil {
		return nil, fmt.Errorf("dryrun: %w", err)
	}
	if w.Kind = handle.Kind(); isNil(old) {
		return w, nil
	}
	if w.Old, err = s.read(old); err != nil {
		return nil, fmt.Errorf("dryrun: the old object: %w", err)
	}
	if group, _ := kinds.SplitAPIVersion(w.Old.Get("apiVersion").Text()); group != w.Kind.Group || w.Old.Get("kind").Text() != w.Kind.Kind {
		return nil, fmt.Errorf("dryrun: the object is a %s, but the old one is a %s of %s", w.Kind.Kind, w.Old.Get("kind").Text(), w.Old.Get("apiVersion").Text())
	}
	return w, w.checkPreconditions()
}

func (s *Server) newUpdate(object, old runtime.Object) (*write, error) {
	if isNil(old) {
		return nil, errors.New("dryrun: an update needs the old object")
	}
	w, err := s.newWrite(object, old, s.controller())
	if err != nil {
		return nil, err
	}
	w.Ownership = &stored.Ownership{}
	return w, w.checkVersionIsGiven()
}

func (w *write) send(ctx context.Context) error {
	answer := w.server.judge.Answer(ctx, w.Request)
	if err := w.verdict(ctx, answer, answer.Findings()); err != nil {
		return err
	}
	return writeBack(w.completed(answer), w.target)
}

// withField sets a field, or removes it if the value is nil.
func withField(object *tree.Value, key string, value *tree.Value) *tree.Value {
	if value == nil {
		return object.Without(key)
	}
	return object.With(key, value)
}
