package provider

import (
	"context"
	"time"

	"github.com/morphcheck/morphcheck/internal/provider/kube"
	"github.com/morphcheck/morphcheck/plan"
)

// planDeletion warns of what goes with an object that a destroy or a replacement deletes.
func (s *server) planDeletion(ctx context.Context, prior resource, r *report) {
	if prior.keepsObject() {
		return
	}
	deletion := plan.Delete(prior.State, nil)
	r.add(deletion.Warnings(s.contentsOf(ctx, deletion)))
}

func (s *server) contentsOf(ctx context.Context, deletion plan.Deletion) ([]map[string]any, error) {
	if deletion.Contents.Kind == "" {
		return nil, nil
	}
	resource, err := s.client.Resource(ctx, deletion.Contents.APIVersion, deletion.Contents.Kind)
	if err != nil {
		return nil, err
	}
	return resource.List(ctx, deletion.Contents.Namespace, "", "")
}

// awaitEmpty fails while a CRD has objects. Without depends_on, Terraform may start the CRD's delete
// before theirs, and does not say that those are coming, so it first waits for the deletes of this apply.
func (a *application) awaitEmpty(ctx context.Context, crd *kube.Object, deletion plan.Deletion) error {
	start := time.Now()
	return kube.Poll(ctx, func() (string, error) {
		if a.ledger.isClaimed(crd.ID) { // so it is not deleted at all
			return "", nil
		}
		contents, unlisted := a.contentsOf(ctx, deletion)
		refusal := deletion.Refusal(contents, unlisted)
		if refusal != nil && len(contents) > 0 && a.ledger.quietFor(start) < a.limits.vacancy {
			return refusal.Error(), nil
		}
		return "", refusal
	})
}
