package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/plan"
)

// report gathers the diagnostics of one call.
type report struct {
	diagnostics *[]*tfprotov6.Diagnostic
	// failure is the summary of any error, such as "Cannot read Secret web/tls".
	failure string
	// subject is the object that the call is about, such as `Secret "tls"`. It may be empty.
	subject string
	// write is nil until one is known.
	write *plan.Write
}

func (r *report) about(subject resource) *report {
	if id := subject.ID(); id.Kind != "" && id.Name != "" {
		r.subject = fmt.Sprintf("%s %q", id.Kind, id.Name)
	}
	return r
}

// argumentError is a mistake that Terraform shows at one of a block's arguments.
type argumentError struct{ argument, message string }

func (e argumentError) Error() string { return e.message }

// onArgument returns an error whose sentence starts with the argument's name.
func onArgument(argument, format string, args ...any) error {
	return argumentError{argument, argument + " " + fmt.Sprintf(format, args...)}
}

// bug is a panic that was caught.
type bug struct {
	cause any
	stack []byte
}

func (b bug) Error() string {
	return fmt.Sprintf("This is a bug in the provider; please report it.\n\n%.1000s\n\n%s", fmt.Sprint(b.cause), b.stack)
}

// guarded runs the body of a call. Its error or panic becomes a diagnostic of
// that call's resource, and the other resources go on.
func guarded(diagnostics *[]*tfprotov6.Diagnostic, failure string, body func(*report) error) {
	r := &report{diagnostics: diagnostics, failure: failure}
	defer func() {
		if cause := recover(); cause != nil {
			r.fail(bug{cause, debug.Stack()})
		}
	}()
	if err := body(r); err != nil {
		r.fail(err)
	}
}

func (r *report) append(diagnostic *tfprotov6.Diagnostic) {
	*r.diagnostics = append(*r.diagnostics, diagnostic)
}

func (r *report) fail(err error) {
	diagnostic := &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: r.failure, Detail: r.explain(err)}
	if mistake := (argumentError{}); errors.As(err, &mistake) {
		diagnostic.Attribute = attributePath(mistake.argument)
	}
	r.append(diagnostic)
}

func (r *report) warn(summary, detail string) {
	r.append(&tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: summary, Detail: detail})
}

// add reports the findings of package plan, and whether none was an error.
func (r *report) add(found diag.List) bool {
	for _, d := range found {
		diagnostic := &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: r.failure, Detail: d.Error()}
		if d.Help != "" {
			diagnostic.Detail += "\n\nHelp: " + d.Help
		}
		path := d.Path
		if d.Code != diag.CodeTerraform {
			path = slices.Concat(diag.Path{diag.Key("manifest")}, path)
		}
		if len(path) > 0 {
			diagnostic.Attribute = path.AttributePath(nil)
		}
		if d.Severity == diag.Warning {
			diagnostic.Severity, diagnostic.Summary = tfprotov6.DiagnosticSeverityWarning, r.summaryOf(d, path)
		}
		r.append(diagnostic)
	}
	return !found.HasErrors()
}

// summaryOf names the object in a warning about its values, since Terraform shows only the first warning of each summary.
func (r *report) summaryOf(warning diag.Diagnostic, path diag.Path) string {
	summary := "Check " + cmp.Or(path.String(), "manifest")
	if r.subject != "" && (warning.Code == diag.CodeValue || warning.Code == diag.CodeImmutable || warning.Code == diag.CodeTerraform) {
		summary += " of " + r.subject
	}
	return summary
}

func attributePath(name string) *tftypes.AttributePath {
	return tftypes.NewAttributePath().WithAttributeName(name)
}

// explain puts the cause of a failed request, or its cure, beside the client's words.
func (r *report) explain(err error) string {
	var transport *url.Error
	text := r.withoutValues(err)
	switch {
	case errors.Is(err, context.Canceled):
		return "Interrupted: " + text
	case apierrors.IsUnauthorized(err):
		return "The cluster refused the provider's credentials: " + text
	case apierrors.IsTooManyRequests(err):
		return "The cluster is throttling requests: " + text + "\n\nTry again later, or with a lower -parallelism."
	case apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict):
		return text + "\n\nTo take these fields over, set force_conflicts in a field_manager block. " +
			"To leave them to their owner, list them in computed_fields or remove them from the manifest."
	case apierrors.IsInvalid(err) && (strings.Contains(err.Error(), "immutable") || strings.Contains(err.Error(), "Forbidden: ")):
		text += "\n\nIf the field cannot change in place, replace the object with -replace or replace_triggered_by, or see on_immutable."
		if r.write != nil && r.write.Loss() != "" {
			text += " But " + r.write.Loss() + "."
		}
		return text
	case errors.Is(err, context.DeadlineExceeded) || errors.As(err, &transport) && transport.Timeout():
		return "Timed out: " + text
	case transport != nil:
		return "The cluster cannot be reached: " + text
	default:
		return text
	}
}

// withoutValues returns an error's text, with the object's values taken out of the server's part of it.
func (r *report) withoutValues(err error) string {
	var status apierrors.APIStatus
	if r.write == nil || !errors.As(err, &status) {
		return err.Error()
	}
	message := status.Status().Message
	return strings.Replace(err.Error(), message, r.write.Redact(message), 1)
}
