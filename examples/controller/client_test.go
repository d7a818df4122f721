package controller

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/morphcheck/morphcheck/dryrun"
)

// answeredBy puts a server in front of a fake client's creates and updates.
func answeredBy(server *dryrun.Server) interceptor.Funcs {
	return interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.CreateOption) error {
			if err := server.Create(ctx, object); err != nil {
				return err
			}
			return c.Create(ctx, object, options...)
		},
		Update: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.UpdateOption) error {
			if err := ask(ctx, c, object, server.Update); err != nil {
				return err
			}
			return c.Update(ctx, object, options...)
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, name string, object client.Object, options ...client.SubResourceUpdateOption) error {
			if name == "status" {
				if err := ask(ctx, c, object, server.UpdateStatus); err != nil {
					return err
				}
			}
			return c.SubResource(name).Update(ctx, object, options...)
		},
	}
}

// ask gives the server an update, with the object that the fake client holds.
func ask(ctx context.Context, c client.Client, object client.Object, update func(ctx context.Context, object, old runtime.Object) error) error {
	old := object.DeepCopyObject().(client.Object)
	if err := c.Get(ctx, client.ObjectKeyFromObject(object), old); err != nil {
		return err
	}
	return update(ctx, object, old)
}
