package dryrun_test

import (
	"context"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	"k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"

	"github.com/morphcheck/morphcheck/dryrun"
	"github.com/morphcheck/morphcheck/openapi"
)

func exampleServer(options ...dryrun.Option) *dryrun.Server {
	registry, err := openapi.Load(openapi.Kubernetes("1.34"))
	if err != nil {
		log.Fatal(err)
	}
	server, err := dryrun.New(registry, append(options, dryrun.Scheme(scheme.Scheme))...)
	if err != nil {
		log.Fatal(err)
	}
	return server
}

func examplePod() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "shop"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "shop", Image: "shop:1"}}},
	}
}

func Example() {
	ctx, server, pod := context.Background(), exampleServer(), examplePod()
	fmt.Println(server.Create(ctx, pod), pod.Spec.RestartPolicy)

	next := pod.DeepCopy()
	next.Spec.RestartPolicy = corev1.RestartPolicyNever
	err := server.Update(ctx, next, pod)
	cause, _ := apierrors.StatusCause(err, metav1.CauseTypeForbidden)
	fmt.Println(apierrors.IsInvalid(err), cause.Field)
	// Output:
	// <nil> Always
	// true spec
}

// A reactor that reports no error lets the fake clientset store the object, as the server changed it.
func Example_fakeClientset() {
	ctx, server, clientset := context.Background(), exampleServer(), fake.NewClientset()
	clientset.PrependReactor("create", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
		if action.GetSubresource() != "" {
			return false, nil, nil
		}
		err := server.Create(ctx, action.(clienttesting.CreateAction).GetObject())
		return err != nil, nil, err
	})
	clientset.PrependReactor("update", "*", func(action clienttesting.Action) (bool, runtime.Object, error) {
		object := action.(clienttesting.UpdateAction).GetObject()
		name, _ := meta.NewAccessor().Name(object)
		old, err := clientset.Tracker().Get(action.GetResource(), action.GetNamespace(), name)
		if err == nil && action.GetSubresource() == "" {
			err = server.Update(ctx, object, old)
		} else if err == nil && action.GetSubresource() == "status" {
			err = server.UpdateStatus(ctx, object, old)
		}
		return err != nil, nil, err
	})

	pods := clientset.CoreV1().Pods("default")
	pod, err := pods.Create(ctx, examplePod(), metav1.CreateOptions{})
	fmt.Println(err, pod.Spec.RestartPolicy, pod.Status.Phase)

	pod.Spec.NodeName, pod.Status.Phase = "north", corev1.PodRunning
	_, err = pods.Update(ctx, pod, metav1.UpdateOptions{})
	fmt.Println(apierrors.ReasonForError(err))

	pod, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	fmt.Printf("%v %q %s\n", err, pod.Spec.NodeName, pod.Status.Phase)
	// Output:
	// <nil> Always Pending
	// Invalid
	// <nil> "" Running
}

func ExampleServer_Apply() {
	ctx, server := context.Background(), exampleServer()
	settings := func(key string) *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "shop"}, Data: map[string]string{key: "on"}}
	}
	created, first, second := settings("created"), settings("first"), settings("second")
	fmt.Println(server.Create(ctx, created), server.Apply(ctx, first, created), server.Apply(ctx, second, first))
	fmt.Println(second.Data)
	// Output:
	// <nil> <nil> <nil>
	// map[created:on second:on]
}

func ExamplePodSecurity() {
	server := exampleServer(dryrun.PodSecurity("restricted"))
	fmt.Println(apierrors.ReasonForError(server.Create(context.Background(), examplePod())))
	// Output: Forbidden
}

func ExampleWarnings() {
	var warnings []string
	server := exampleServer(dryrun.Warnings(func(warning string) { warnings = append(warnings, warning) }))
	pod := examplePod()
	pod.Spec.NodeSelector = map[string]string{"beta.kubernetes.io/os": "linux"}
	fmt.Println(server.Create(context.Background(), pod), len(warnings))
	// Output: <nil> 1
}
