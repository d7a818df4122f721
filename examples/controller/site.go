// Package controller is a small controller-runtime reconciler, whose tests get the API
// server's answers from package dryrun. It keeps a Deployment for each Site.
package controller

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// GroupVersion is that of crds/sites.yaml.
var GroupVersion = schema.GroupVersion{Group: "web.example.com", Version: "v1"}

// Site is a web site that a team runs.
type Site struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec   SiteSpec   `json:"spec,omitzero"`
	Status SiteStatus `json:"status,omitzero"`
}

// SiteSpec says what to run, and for whom.
type SiteSpec struct {
	Team  string `json:"team,omitempty"`
	Image string `json:"image,omitempty"`
}

// SiteStatus says how far the controller has come.
type SiteStatus struct {
	Phase string `json:"phase,omitempty"`
}

// DeepCopyObject makes Site a runtime.Object.
func (s *Site) DeepCopyObject() runtime.Object {
	copied := *s
	s.DeepCopyInto(&copied.ObjectMeta)
	return &copied
}

// Reconciler has a fault that a plain fake client hides: it puts the team into the
// Deployment's selector, which cannot change.
type Reconciler struct{ client.Client }

// Reconcile brings a Site's Deployment up to date.
func (r Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var site Site
	if err := r.Get(ctx, request.NamespacedName, &site); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: site.Namespace, Name: site.Name}}
	_, err := controllerutil.CreateOrUpdate(ctx, r, deployment, func() error {
		labels := map[string]string{"site": site.Name, "team": site.Spec.Team}
		deployment.Spec.Selector, deployment.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: labels}, labels
		deployment.Spec.Template.Spec.Containers = []corev1.Container{{Name: "site", Image: site.Spec.Image}}
		return controllerutil.SetControllerReference(&site, deployment, r.Scheme())
	})
	if err != nil {
		return reconcile.Result{}, err
	}
	site.Status.Phase = "Served"
	return reconcile.Result{}, r.Status().Update(ctx, &site)
}
