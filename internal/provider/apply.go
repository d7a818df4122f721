package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// application is one create, update or delete. Its response holds the prior state
// until the server has changed, so that any failure leaves the state true.
type application struct {
	*server
	resourceType   *resourceType
	report         *report
	prior, planned resource
	resp           *tfprotov6.ApplyResourceChangeResponse
	// lostRace is set once another create of the object has come before this one.
	lostRace bool
}

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	resp := &tfprotov6.ApplyResourceChangeResponse{NewState: req.PriorState, Private: req.PlannedPrivate}
	s.withResourceType(req.TypeName, &resp.Diagnostics, "Cannot apply the manifest", func(t *resourceType, r *report) (err error) {
		a := application{server: s, resourceType: t, report: r, resp: resp}
		if a.prior, err = t.decode(req.PriorState, req.PlannedPrivate); err != nil {
			return err
		}
		if a.planned, err = t.decode(req.PlannedState, req.PlannedPrivate); err != nil {
			return err
		}
		operation, subject, run := "update", a.planned, a.write
		switch {
		case !a.planned.exists() && t.isPatch:
			operation, subject, run = "delete", a.prior, a.withdraw
		case !a.planned.exists():
			operation, subject, run = "delete", a.prior, a.delete
		case !a.prior.exists():
			operation = "create"
		case a.planned.Object.IsFullyKnown():
			resp.NewState = req.PlannedState
			return nil
		}
		if a.planned.exists() && req.Config != nil {
			config, err := t.decode(req.Config, nil)
			if a.planned.WriteOnly = config.WriteOnly; err != nil {
				return err
			}
		}
		if r.about(subject).failure = subject.cannot(operation); t.isPatch {
			r.failure = subject.cannot(operation + " the patch of")
		}
		return withTimeout(ctx, subject.block, operation, run)
	})
	return resp, nil
}

func withTimeout(ctx context.Context, block attributes, operation string, run func(context.Context) error) error {
	timeout, err := timeoutOf(block, operation)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err = run(ctx); err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("%w (timeouts.%s is %s)", err, operation, timeout)
	}
	return err
}
