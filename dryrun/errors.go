package dryrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/constraints"
)

func (w *write) name() string { return w.Object.Dig("metadata", "name").Text() }

func (w *write) resource() schema.GroupResource {
	return schema.GroupResource{Group: w.Kind.Group, Resource: cmp.Or(w.Kind.Plural, w.Kind.Kind)}
}

func errVersionOnCreate() error {
	return apierrors.NewInternalError(errors.New("resourceVersion should not be set on objects to be created"))
}

func (w *write) errNoStatus() error {
	err := apierrors.NewNotFound(w.resource(), w.name())
	err.ErrStatus.Message += ": the kind has no status subresource"
	return err
}

// checkPreconditions holds the request to the object that it means to change.
func (w *write) checkPreconditions() error {
	differs := func(key string) bool {
		sent, held := w.Object.Dig("metadata", key).Text(), w.Old.Dig("metadata", key).Text()
		return sent != held && sent != "" && held != ""
	}
	switch {
	case w.name() != w.Old.Dig("metadata", "name").Text() || differs("namespace") && w.Kind.Scope != kinds.ClusterScoped:
		return apierrors.NewBadRequest("the name and namespace of the object do not match those of the one that it updates")
	case differs("uid"):
		return apierrors.NewConflict(w.resource(), w.name(), errors.New("the object has another uid than the stored one"))
	case differs("resourceVersion") && !w.lacksVersion():
		return apierrors.NewConflict(w.resource(), w.name(), errors.New("the object has been modified; please apply your changes to the latest version and try again"))
	}
	return nil
}

func (w *write) lacksVersion() bool {
	version := w.Object.Dig("metadata", "resourceVersion").Text()
	return version == "" || version == "0"
}

// conditionalKinds are the built-in kinds that, like all custom ones, take no PUT without a resource version.
var conditionalKinds = strings.Fields(`APIService CSIDriver CSINode CSIStorageCapacity ClusterTrustBundle CustomResourceDefinition Lease
	MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration PodDisruptionBudget RuntimeClass
	ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttachment`)

func (w *write) checkVersionIsGiven() error {
	if !w.lacksVersion() || w.Old.Dig("metadata", "resourceVersion").Text() == "" || w.Kind.Builtin && !slices.Contains(conditionalKinds, w.Kind.Kind) {
		return nil
	}
	return apierrors.NewInvalid(schema.GroupKind{Group: w.Kind.Group, Kind: w.Kind.Kind}, w.name(),
		field.ErrorList{field.Invalid(field.NewPath("metadata", "resourceVersion"), 0, "must be specified for an update")})
}

// isBesideStatus reports a finding that the status subresource does not look for.
func isBesideStatus(f server.Finding) bool {
	return f.Stage != server.Receiving && f.Code != diag.CodeCEL && (len(f.Path) == 0 || f.Path[0] != diag.Key("status"))
}

// verdict hands out the warnings, and returns the server's error, if any.
func (w *write) verdict(ctx context.Context, answer server.Answer, found []server.Finding) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if answer.AsNew != "" {
		return fmt.Errorf("dryrun: the update cannot be judged, since %s", answer.AsNew)
	}
	var refusals []server.Finding
	for _, f := range found {
		if f.Severity == diag.Error && !w.isForItsPods(f) {
			refusals = append(refusals, f)
		} else if w.server.warn != nil {
			w.server.warn(f.Error())
		}
	}
	if refusals == nil {
		return nil
	}
	// The server stops at the first step that fails.
	first := w.stepOf(slices.MinFunc(refusals, func(a, b server.Finding) int { return cmp.Compare(w.stepOf(a), w.stepOf(b)) }))
	return w.refusal(first, slices.DeleteFunc(refusals, func(f server.Finding) bool { return w.stepOf(f) != first }))
}

// isForItsPods reports a violation of Pod Security in a template. The server stores the workload, and refuses only its pods.
func (w *write) isForItsPods(f server.Finding) bool {
	return f.Code == diag.CodePodSecurity && w.Kind.Kind != "Pod" && w.Kind.Kind != "Namespace"
}

// step is a part of the server's work that has its own kind of error.
type step uint8

const (
	reading step = iota
	decoding
	validating
	podSecurity
	policies
)

func (w *write) stepOf(f server.Finding) step {
	switch {
	case f.Stage == server.Receiving:
		return reading
	case f.Code == diag.CodePolicy:
		return policies
	case f.Code == diag.CodePodSecurity && w.Kind.Kind == "Pod":
		return podSecurity
	case f.Stage != server.Decoding:
		return validating
	case w.Kind.Root.GoTyped || !w.Client.SendsWhole || f.Code == diag.CodeUnknownField || len(f.Path) > 0 && f.Path[0] == diag.Key("metadata"):
		return decoding
	}
	return validating // a custom resource is decoded as plain JSON, and its schema then checks the types
}

func (w *write) refusal(failed step, found []server.Finding) error {
	lines := make([]string, len(found))
	for i, f := range found {
		lines[i] = f.Error()
	}
	message := strings.Join(lines, ", ")
	switch {
	case failed == reading:
		return apierrors.NewRequestEntityTooLargeError(message)
	case failed == decoding && !w.Client.SendsWhole: // the server gives no reason when a patch does not fit the schema
		return apierrors.NewInternalError(errors.New(message))
	case failed == decoding:
		return apierrors.NewBadRequest(fmt.Sprintf("%s %q cannot be decoded: %s", w.Kind.Kind, w.name(), message))
	case failed == podSecurity:
		return apierrors.NewForbidden(w.resource(), w.name(), errors.New(message))
	case failed == policies:
		return w.denial(found[0])
	}
	causes := make(field.ErrorList, len(found))
	for i, f := range found {
		causes[i] = &field.Error{Type: causeOf(f), Field: cmp.Or(f.Cause.Field, w.fieldOf(f)), BadValue: field.OmitValueType{}, Detail: f.Detail()}
		if f.Cause.Type == constraints.TooFew || f.Cause.Type == constraints.TooShort { // which an older k8s.io/apimachinery cannot print
			causes[i].Type = field.ErrorTypeInvalid
		}
	}
	err := apierrors.NewInvalid(schema.GroupKind{Group: w.Kind.Group, Kind: w.Kind.Kind}, w.name(), causes)
	for i, f := range found {
		err.ErrStatus.Details.Causes[i].Type = metav1.CauseType(causeOf(f))
	}
	return err
}

var denialCodes = map[metav1.StatusReason]int32{
	metav1.StatusReasonUnauthorized:          http.StatusUnauthorized,
	metav1.StatusReasonForbidden:             http.StatusForbidden,
	metav1.StatusReasonRequestEntityTooLarge: http.StatusRequestEntityTooLarge,
}

// denial is a policy's refusal, whose reason is Invalid unless the policy names another.
func (w *write) denial(f server.Finding) error {
	err := apierrors.NewForbidden(w.resource(), w.name(), errors.New(f.Message))
	status := &err.ErrStatus
	status.Reason = cmp.Or(metav1.StatusReason(f.Cause.Reason), metav1.StatusReasonInvalid)
	status.Code = cmp.Or(denialCodes[status.Reason], http.StatusUnprocessableEntity)
	status.Details.Causes = []metav1.StatusCause{{Message: f.Message}}
	return err
}

func causeOf(f server.Finding) field.ErrorType {
	switch {
	case f.Cause.Type != "":
		return f.Cause.Type
	case f.Code == diag.CodeRequired:
		return field.ErrorTypeRequired
	case f.Code == diag.CodeType:
		return field.ErrorTypeTypeInvalid
	}
	return field.ErrorTypeInvalid
}

// fieldOf spells a path as the server does. Go code and CEL put a map's key in brackets,
// and a schema's checks put it after a dot. A label or an annotation is not named.
func (w *write) fieldOf(f server.Finding) string {
	var path *field.Path
	node, name := w.Kind.Root, ""
	for _, step := range f.Path {
		key, isKey := step.Key()
		switch index, _ := step.Index(); {
		case !isKey:
			path, node = path.Index(index), node.Item()
			continue
		case node == nil || node.Values == nil || !node.GoTyped && f.Code != diag.CodeCEL:
			path = path.Child(key)
		case node.GoTyped && slices.Contains([]string{"labels", "annotations", "matchLabels", "nodeSelector", "selector"}, name):
			return path.String()
		default:
			path = path.Key(key)
		}
		node, name = node.Field(key), key
	}
	return path.String()
}
