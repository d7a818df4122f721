package provider

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/morphcheck/morphcheck/internal/provider/kube"
	"github.com/morphcheck/morphcheck/plan"
)

// propagations maps delete_cascade. By default dependents go too, as with kubectl; a Job's own default would orphan its pods.
var propagations = map[string]metav1.DeletionPropagation{
	"": metav1.DeletePropagationBackground, "background": metav1.DeletePropagationBackground,
	"foreground": metav1.DeletePropagationForeground, "orphan": metav1.DeletePropagationOrphan,
}

func (a *application) delete(ctx context.Context) (err error) {
	if !a.prior.keepsObject() {
		err = a.deleteObject(ctx)
	}
	if err == nil {
		a.resp.NewState, err = a.resourceType.absent()
	}
	return err
}

func (a *application) deleteObject(ctx context.Context) error {
	idle := a.ledger.busy()
	o, live, err := a.find(ctx, a.prior)
	idle() // a CRD that waits for other deletes is not one of them
	if err != nil || live == nil {
		return err
	}
	uid := kube.Metadata(live).GetUID()
	if ours := types.UID(a.prior.UID()); ours != "" && ours != uid {
		a.report.warn("Not deleted", "The object of this name was made anew outside this resource, so it is left in the cluster.")
		return nil
	}
	if deletion := plan.Delete(a.prior.State, live); deletion.IsGuarded() {
		if err := a.awaitEmpty(ctx, o, deletion); err != nil {
			return err
		}
	}
	defer a.ledger.busy()()
	done, isFree := a.ledger.condemn(o.ID)
	if !isFree {
		a.report.warn("Not deleted", "Another resource of this apply has taken the object over, so it is left in the cluster.")
		return nil
	}
	defer done()
	if err := o.Delete(ctx, uid, propagations[a.prior.block.text("delete_cascade")]); err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	return kube.Poll(ctx, func() (string, error) {
		switch _, live, err := a.find(ctx, a.prior); {
		case kube.Retryable(err):
			return err.Error(), nil
		case err != nil || live == nil || kube.Metadata(live).GetUID() != uid: // a controller may make it anew
			return "", err
		default:
			return "the object " + lingering(live), nil
		}
	})
}

func lingering(live map[string]any) string {
	if finalizers := kube.Metadata(live).GetFinalizers(); len(finalizers) > 0 {
		return "is held by the finalizers " + strings.Join(finalizers, ", ")
	}
	return "is still being deleted"
}

// withdraw takes a patch's fields off its object, and puts back what they overwrote.
func (a *application) withdraw(ctx context.Context) error {
	o, live, err := a.find(ctx, a.prior)
	if err == nil && live != nil {
		w, found := a.planner(ctx, 0).Withdraw(a.prior.State, live)
		if !a.report.add(found) {
			return nil
		}
		a.report.write = w
		if _, err = a.send(ctx, o, w, live); apierrors.IsInvalid(err) {
			a.report.warn("The patch's fields stay", "The object cannot do without them: "+w.Redact(err.Error()))
			err = o.Amend(ctx, live, w.Disown)
		}
	}
	if err == nil || errors.Is(err, kube.ErrReplaced) {
		a.resp.NewState, err = a.resourceType.absent()
	}
	return err
}
