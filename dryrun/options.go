package dryrun

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/morphcheck/morphcheck/internal/server/admission"
	"github.com/morphcheck/morphcheck/internal/server/features"
)

// Option sets up a Server.
type Option func(*settings)

type settings struct {
	scheme           *runtime.Scheme
	gates            string
	strict           bool
	manager          string
	warn             func(string)
	podSecurity      string
	admissionObjects []runtime.Object
}

// Scheme tells the kinds of typed objects. Without it, each needs its apiVersion and kind set.
func Scheme(scheme *runtime.Scheme) Option {
	return func(s *settings) {
		if scheme != nil {
			s.scheme = scheme
		}
	}
}

// FeatureGates takes the value of the API server's flag, such as "ImageVolume=true".
// A field whose gate is off is dropped.
func FeatureGates(gates string) Option { return func(s *settings) { s.gates = gates } }

// Strict refuses an unknown field, as fieldValidation=Strict does. Without it, the field
// is dropped with a warning, as it is for client-go. Apply is always strict.
func Strict() Option { return func(s *settings) { s.strict = true } }

// FieldManager names the manager of each Apply. The default is "dryrun".
func FieldManager(name string) Option { return func(s *settings) { s.manager = name } }

// Warnings calls handle with each warning, before the request returns. It is called on
// the request's goroutine. The wording is morphcheck's, and may change.
func Warnings(handle func(warning string)) Option { return func(s *settings) { s.warn = handle } }

// PodSecurity enforces a level, "baseline" or "restricted", in each namespace that names
// none. A Pod that violates it is forbidden, and a workload with such a template gets a warning.
func PodSecurity(level string) Option { return func(s *settings) { s.podSecurity = level } }

// Admission adds objects that configure admission: Namespaces with their Pod Security
// labels, ValidatingAdmissionPolicies, their bindings, and their parameters. New fails if
// the server would refuse one. An object that a test creates later configures nothing.
func Admission(objects ...runtime.Object) Option {
	return func(s *settings) { s.admissionObjects = append(s.admissionObjects, objects...) }
}

func (s *Server) setGates() (err error) {
	if s.gates == "" {
		return nil
	}
	if s.judge.Gates, err = features.Parse(s.gates); err != nil {
		return err
	}
	namespace, err := s.registry.Lookup("v1", "Namespace") // any built-in kind tells the release
	if err != nil {
		return err
	}
	return s.judge.Gates.Validate(namespace.Kind().Minor)
}

func (s *Server) setAdmission() error {
	if s.podSecurity == "" && len(s.admissionObjects) == 0 {
		return nil
	}
	controller, err := admission.New(admission.Options{Registry: s.registry, Policies: true, PodSecurity: s.podSecurity})
	if err != nil {
		return err
	}
	for i, object := range s.admissionObjects {
		w, err := s.newWrite(object, nil, s.controller())
		if err == nil {
			err = s.judge.Judge(context.Background(), w.Request).Err()
		}
		if err != nil {
			return fmt.Errorf("object %d of Admission: %w", i, err)
		}
		controller.Add(w.Object)
	}
	s.admission = controller
	return nil
}
