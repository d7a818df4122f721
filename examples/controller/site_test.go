package controller

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/morphcheck/morphcheck/dryrun"
	"github.com/morphcheck/morphcheck/openapi"
)

func newClient(t *testing.T) client.Client {
	t.Helper()
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(GroupVersion, &Site{})
	require.NoError(t, appsv1.AddToScheme(scheme))
	registry, err := openapi.Load(openapi.Path("crds"), openapi.Kubernetes("1.34"))
	require.NoError(t, err)
	server, err := dryrun.New(registry, dryrun.Scheme(scheme))
	require.NoError(t, err)
	return fake.NewClientBuilder().WithScheme(scheme).WithStatusSubresource(&Site{}).WithInterceptorFuncs(answeredBy(server)).Build()
}

func reconciled(t *testing.T, c client.Client) (*Site, reconcile.Request) {
	t.Helper()
	site := &Site{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "shop"}, Spec: SiteSpec{Team: "sales"}}
	require.NoError(t, c.Create(t.Context(), site))
	request := reconcile.Request{NamespacedName: client.ObjectKeyFromObject(site)}
	_, err := Reconciler{c}.Reconcile(t.Context(), request)
	require.NoError(t, err)
	require.NoError(t, c.Get(t.Context(), request.NamespacedName, site))
	return site, request
}

func TestASiteGetsADeploymentWithItsDefaults(t *testing.T) {
	c := newClient(t)
	site, request := reconciled(t, c)
	assert.Equal(t, "Served", site.Status.Phase)

	var deployment appsv1.Deployment
	require.NoError(t, c.Get(t.Context(), request.NamespacedName, &deployment))
	assert.Equal(t, "example.com/site:1", deployment.Spec.Template.Spec.Containers[0].Image)
	assert.Equal(t, appsv1.RollingUpdateDeploymentStrategyType, deployment.Spec.Strategy.Type)

	site.Spec.Image = "example.com/site:2"
	require.NoError(t, c.Update(t.Context(), site))
	_, err := Reconciler{c}.Reconcile(t.Context(), request)
	require.NoError(t, err)
	require.NoError(t, c.Get(t.Context(), request.NamespacedName, &deployment))
	assert.EqualValues(t, 2, deployment.Generation)
}

func TestASiteCannotChangeItsTeam(t *testing.T) {
	c := newClient(t)
	site, request := reconciled(t, c)
	site.Spec.Team = "support"
	require.NoError(t, c.Update(t.Context(), site))

	_, err := Reconciler{c}.Reconcile(t.Context(), request)
	cause, _ := apierrors.StatusCause(err, metav1.CauseTypeFieldValueInvalid)
	assert.Equal(t, "spec.selector", cause.Field)
}

func TestAStatusIsChecked(t *testing.T) {
	c := newClient(t)
	site, _ := reconciled(t, c)
	site.Status.Phase = "Lost"
	assert.True(t, apierrors.IsInvalid(c.Status().Update(t.Context(), site)))
}
