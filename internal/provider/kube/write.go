package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// lastLook is how long a write that has failed, or was interrupted, looks for its effect.
const lastLook = 5 * time.Second

// Apply is a server-side apply, with strict field validation.
type Apply struct {
	Body         map[string]any
	FieldManager string
	Force        bool
	// IsOwnManager is set if nobody else writes under that FieldManager.
	IsOwnManager bool
	// Landed is asked about the object after a failure, or about nil if there is none.
	Landed func(live map[string]any) bool
}

// ErrReplaced is the error of a write to an object that is gone, or was made anew.
var ErrReplaced = errors.New("the object was deleted during the write")

// ErrExists is the error of a create that someone else's create came before. A Body with a
// resourceVersion and no uid is a create.
var ErrExists = errors.New("the object was created by someone else")

// Apply returns the object after a write, and the server's warnings. A write that landed is
// a success, however its answer was lost.
func (o *Object) Apply(ctx context.Context, write Apply) (live map[string]any, warnings []string, err error) {
	body, err := json.Marshal(write.Body)
	if err != nil {
		return nil, nil, err
	}
	uid, settled, mayHaveLanded := Metadata(write.Body).GetUID(), false, false
	creates := uid == "" && Metadata(write.Body).GetResourceVersion() != ""
	// A create that was plainly refused must not take a twin's object for its own.
	landed := func(live map[string]any) bool {
		return (mayHaveLanded || write.IsOwnManager && hasManager(live, write.FieldManager)) && write.Landed(live)
	}
	err = o.client.retry(ctx, func(a *attempt) (err error) {
		result := o.request(a, http.MethodPatch).SetHeader("Content-Type", string(types.ApplyPatchType)).Body(yamlSafe(body)).
			Param("fieldManager", write.FieldManager).Param("force", strconv.FormatBool(write.Force)).
			Param("fieldValidation", metav1.FieldValidationStrict).Do(a.ctx)
		for _, warning := range result.Warnings() {
			warnings = append(warnings, warning.Text)
		}
		if live, err = decodeObject(bodyOf(result)); err == nil || apierrors.IsUnauthorized(err) || isUnreachable(err) {
			return err
		}
		mayHaveLanded = mayHaveLanded || !creates || !apierrors.IsConflict(err) && !apierrors.IsTooManyRequests(err)
		_, unseen := o.client.once(ctx, func(a *attempt) (err error) {
			live, err = o.get(a)
			return err
		})
		switch settled = unseen == nil; {
		case settled && landed(live):
			return nil
		case settled && creates && live != nil:
			return ErrExists
		case settled && uid != "" && Metadata(live).GetUID() != uid:
			return ErrReplaced
		}
		return err
	})
	if err == nil {
		return live, warnings, nil
	}
	if !settled || ctx.Err() != nil {
		look, cancel := context.WithTimeout(IfReachable(context.WithoutCancel(ctx)), lastLook)
		defer cancel()
		if live, unseen := o.Get(look); unseen == nil && landed(live) {
			return live, warnings, nil
		}
	}
	return nil, nil, err
}

func hasManager(live map[string]any, manager string) bool {
	return slices.ContainsFunc(Metadata(live).GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == manager })
}

// yamlSafe escapes the characters that JSON allows raw and YAML refuses or folds.
// The server reads an apply patch as YAML.
func yamlSafe(body []byte) []byte {
	var safe strings.Builder
	for _, r := range string(body) {
		if r >= 0x7f && r <= 0x9f || r == 0xfeff || r == 0xfffe || r == 0xffff {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return []byte(safe.String())
}

// Amend sends the JSON merge patch that patchFor makes for the object, and makes it
// anew from the object as it is then after any failure, until none is left to send.
func (o *Object) Amend(ctx context.Context, live map[string]any, patchFor func(live map[string]any) ([]byte, error)) error {
	if patch, err := patchFor(live); patch == nil {
		return err
	}
	uid, isCurrent := Metadata(live).GetUID(), true
	try := func(a *attempt) (err error) {
		if !isCurrent {
			if live, err = o.get(a); err != nil {
				return err
			} else if Metadata(live).GetUID() != uid {
				return ErrReplaced
			}
		}
		patch, err := patchFor(live)
		if isCurrent = false; patch == nil {
			return err
		}
		return o.request(a, http.MethodPatch).SetHeader("Content-Type", string(types.MergePatchType)).Body(patch).Do(a.ctx).Error()
	}
	const eagerTries = 5 // a controller that writes status meanwhile is no fault, whatever the limit on retries
	for range eagerTries {
		if _, err := o.client.once(ctx, try); err == nil {
			return nil
		} else if !apierrors.IsConflict(err) {
			break
		}
	}
	return o.client.retry(ctx, try)
}

// Delete asks for the object with that uid to be deleted. It succeeds too if the object is
// gone, or if another has taken its name.
func (o *Object) Delete(ctx context.Context, uid types.UID, propagation metav1.DeletionPropagation) error {
	options := metav1.DeleteOptions{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "DeleteOptions"}, PropagationPolicy: &propagation}
	if uid != "" {
		options.Preconditions = &metav1.Preconditions{UID: &uid}
	}
	body, err := json.Marshal(options)
	if err != nil {
		return err
	}
	return o.client.retry(ctx, func(a *attempt) error {
		err := o.request(a, http.MethodDelete).SetHeader("Content-Type", "application/json").Body(body).Do(a.ctx).Error()
		if err == nil || o.isNotFound(err) {
			return nil
		}
		if live, unseen := o.get(a); unseen == nil && (live == nil || Metadata(live).GetUID() != uid || Metadata(live).GetDeletionTimestamp() != nil) {
			return nil
		}
		return err
	})
}
