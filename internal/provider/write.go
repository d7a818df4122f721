package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/morphcheck/morphcheck/internal/provider/kube"
	"github.com/morphcheck/morphcheck/plan"
)

const patchManagerPrefix = "morph-patch-"

// write creates or updates.
func (a *application) write(ctx context.Context) error {
	if a.planned.Patch && !a.prior.exists() {
		a.planned.FieldManager = patchManagerPrefix + strings.ToLower(rand.Text()[:12])
		a.planned.block = a.planned.block.with(patchManager, tftypes.NewValue(tftypes.String, a.planned.FieldManager))
	}
	o, live, err := a.locate(ctx)
	if err != nil {
		return err
	}
	w, found := a.planner(ctx, a.limits.publication).Apply(a.prior.State, a.planned.State, live)
	if !a.report.add(found) {
		return nil
	}
	a.report.write = w
	response, err := a.send(ctx, o, w, live)
	if errors.Is(err, kube.ErrExists) && !a.lostRace {
		a.lostRace = true
		return a.write(ctx) // which now finds the object, and refuses or adopts it
	}
	if err != nil {
		if a.prior.exists() {
			a.resp.Private = w.Failed()
		}
		return err
	}
	if live == nil {
		a.ledger.noteMade(o.ID)
	}
	// Terraform taints a create that fails, and the next apply deletes it. That must not befall an adopted object.
	adopted := !a.prior.exists() && live != nil && !a.planned.Patch
	if !adopted { // should anything below panic, the object is in the state all the same
		a.resp.NewState, _ = a.resourceType.encode(a.planned.block, plan.State{})
	}
	wait := waitOf(a.planned.block)
	latest, err := awaitReady(ctx, o, response, func(live map[string]any) (string, error) { return w.Pending(wait, live) })
	if err != nil && adopted {
		return fmt.Errorf("%w; the object is written, but not in the state, and the next apply adopts it again", err)
	}
	state, found := w.Result(response, latest)
	a.report.add(found)
	encoded, unencodable := a.resourceType.encode(a.planned.block, state)
	if unencodable == nil {
		a.resp.NewState, a.resp.Private = encoded, state.Private
	}
	return cmp.Or(err, unencodable)
}

// locate returns the object to write to. It waits for a kind that this apply may be
// adding, and for an old object of the same name to make way for a new one.
func (a *application) locate(ctx context.Context) (o *kube.Object, live map[string]any, err error) {
	apiVersion, id := a.planned.place()
	start, creates := time.Now(), !a.prior.exists() && !a.planned.Patch
	err = kube.Poll(ctx, func() (string, error) {
		if o, err = a.client.Object(ctx, apiVersion, id); err == nil {
			// What takes an object over must not lose it to the delete of its old address.
			if (creates && a.planned.Adopt || a.prior.IsImported()) && !a.ledger.claim(o.ID) {
				return "an older object of this name is being deleted", nil
			}
			live, err = o.Get(ctx)
		}
		switch {
		case (errors.Is(err, kube.ErrNotServed) || apierrors.IsNotFound(err)) && !a.planned.Patch && time.Since(start) < a.limits.dependency:
			return err.Error(), nil
		case err != nil || live == nil || !creates:
			return "", err
		case kube.Metadata(live).GetDeletionTimestamp() != nil:
			return "an older object of this name " + lingering(live), nil
		case !a.planned.Adopt && !a.lostRace && !a.ledger.hasMade(o.ID) && a.ledger.quietFor(start) < a.patienceWith(live):
			return "an object of this name exists", nil
		}
		return "", nil
	})
	if errors.Is(err, kube.ErrNotServed) { // so it seems too if the address is no cluster's
		_, unreachable := a.client.Versions(ctx, apiVersion)
		if err = cmp.Or(unreachable, err); unreachable == nil && a.planned.Patch {
			err = argumentError{"manifest", err.Error()}
		}
	}
	return o, live, err
}

// patienceWith says how long a create waits for an object in its way to be deleted. Terraform
// does not order the create at an object's new address after the delete at its old one, and does
// not tell a provider that one is coming. It is likely for what a resource like this one applied.
func (a *application) patienceWith(live map[string]any) time.Duration {
	entries := kube.Metadata(live).GetManagedFields()
	if len(entries) == 0 || slices.ContainsFunc(entries, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Operation == metav1.ManagedFieldsOperationApply && (entry.Manager == "Terraform" || entry.Manager == a.planned.FieldManager ||
			strings.HasPrefix(entry.Manager, plan.OwnManagerPrefix) && !strings.HasPrefix(entry.Manager, patchManagerPrefix))
	}) {
		return a.limits.vacancy
	}
	return a.limits.vacancy / 10
}

// send writes until the object is ours alone, and waits for what the same apply
// may be adding: the namespace, or a new field of the CRD.
func (a *application) send(ctx context.Context, o *kube.Object, w *plan.Write, live map[string]any) (response map[string]any, err error) {
	if err := o.Amend(ctx, live, w.Prelude); err != nil {
		return nil, err
	}
	const maxHandovers = 5
	start, handovers := time.Now(), 0
	var warnings []string
	err = kube.Poll(ctx, func() (string, error) {
		write := kube.Apply{Body: w.Body, FieldManager: w.FieldManager, IsOwnManager: a.planned.FieldManager == "", Force: w.Force, Landed: w.Landed}
		switch response, warnings, err = o.Apply(ctx, write); {
		case kube.IsGoneVersion(err) && time.Since(start) < a.limits.publication: // discovery still had it
			return err.Error(), o.Amend(ctx, live, w.Prelude)
		case apierrors.IsNotFound(err) && time.Since(start) < a.limits.dependency,
			kube.IsUndeclaredField(err) && time.Since(start) < a.limits.publication:
			return w.Redact(err.Error()), nil
		case kube.Retryable(err) && live == nil:
			return "", fmt.Errorf("%w; should the object turn out to exist, import it", err)
		case err != nil:
			return "", err
		}
		if patch, err := w.Handover(response); patch == nil {
			return "", err
		}
		if handovers++; handovers > maxHandovers {
			return "", errors.New("the fields cannot be taken over from their other managers, because the object keeps changing")
		}
		return "the fields are being taken over from their other managers", o.Amend(ctx, response, w.Handover)
	})
	for _, warning := range slices.Compact(slices.Sorted(slices.Values(warnings))) {
		a.report.warn("Warning from the cluster", w.Redact(warning))
	}
	return response, err
}

// awaitReady returns the last form of the object that it saw, also with an error.
func awaitReady(ctx context.Context, o *kube.Object, latest map[string]any, pending kube.Observer) (map[string]any, error) {
	uid := kube.Metadata(latest).GetUID()
	err := o.Follow(ctx, latest, func(live map[string]any) (string, error) {
		if live == nil || kube.Metadata(live).GetUID() != uid {
			return "", errors.New("the object was deleted before it was seen ready, so the outcome is unknown")
		}
		latest = live
		return pending(live)
	})
	return latest, err
}
