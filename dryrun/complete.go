package dryrun

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/rules"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func withGeneratedName(object *tree.Value) *tree.Value {
	return stored.EditMetadata(object, func(metadata *tree.Value) *tree.Value {
		if prefix := metadata.Get("generateName").Text(); prefix != "" && metadata.Get("name").Text() == "" {
			return metadata.With("name", text(names.SimpleNameGenerator.GenerateName(prefix)))
		}
		return metadata
	})
}

// completed adds what a check of a manifest leaves out, and a client gets back: the
// server's own metadata, and the status.
func (w *write) completed(answer server.Answer) *tree.Value {
	object := answer.Stored()
	if w.Old == nil {
		object = w.asCreated(object)
	} else {
		object = w.asUpdated(object, answer.Base())
	}
	if w.Kind.Is("apps", "DaemonSet") {
		object = withTemplateGeneration(object, answer.Base(), w.Old)
	}
	if !w.Client.SendsWhole {
		object = withMetadata(object, "managedFields", w.managersAfterApply())
	}
	if !w.Kind.Root.GoTyped { // a status that is a subresource gets its defaults only when it is read
		object = stored.SchemaDefaults(object, w.Kind.Root)
	}
	return object
}

// withTemplateGeneration counts the changes of a DaemonSet's template. Base and old are nil for a create.
func withTemplateGeneration(object, base, old *tree.Value) *tree.Value {
	generation, _ := strconv.ParseInt(old.Dig("metadata", "annotations", appsv1.DeprecatedTemplateGeneration).Text(), 10, 64)
	if generation == 0 || !tree.Equal(object.Dig("spec", "template"), base.Dig("spec", "template")) {
		generation++
	}
	return withPath(object, text(strconv.FormatInt(generation, 10)), "metadata", "annotations", appsv1.DeprecatedTemplateGeneration)
}

// firstPhases holds the built-in kinds that start with a status.
var firstPhases = map[string]string{"Namespace": "Active", "PersistentVolume": "Pending", "PersistentVolumeClaim": "Pending", "Pod": "Pending"}

func (w *write) asCreated(object *tree.Value) *tree.Value {
	uid := text(string(uuid.NewUUID()))
	object = withMetadata(withMetadata(object, "uid", uid), "creationTimestamp", now())
	if rules.CountsGenerations(w.Kind, w.server.judge.Gates) {
		object = withMetadata(object, "generation", tree.NewInt(1, tree.Pos{}))
	}
	switch phase := firstPhases[w.Kind.Kind]; {
	case w.Kind.Builtin && phase != "":
		return object.With("status", emptyObject().With("phase", text(phase)))
	case w.Kind.Is("", "Node"): // a kubelet registers with its status
		return withField(object, "status", w.Object.Get("status"))
	case w.Kind.Is("batch", "Job") && !object.Dig("spec", "manualSelector").IsTrue():
		return withJobSelector(object, uid)
	}
	return object
}

func withJobSelector(job, uid *tree.Value) *tree.Value {
	const label, olderLabel = "batch.kubernetes.io/controller-uid", "controller-uid"
	labels := job.Dig("spec", "template", "metadata", "labels")
	generated := labels.With(label, uid).With(olderLabel, uid)
	if tree.Equal(job.Dig("metadata", "labels"), labels) { // a Job with no labels takes its template's
		job = withMetadata(job, "labels", generated)
	}
	return withPath(withPath(job, generated, "spec", "template", "metadata", "labels"), uid, "spec", "selector", "matchLabels", label)
}

func (w *write) asUpdated(object, base *tree.Value) *tree.Value {
	old := w.Old.Get("metadata")
	for _, key := range [...]string{
		"namespace", "uid", "resourceVersion", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "generation", "managedFields",
	} {
		if value := old.Get(key); !value.IsNull() {
			object = withMetadata(object, key, value)
		}
	}
	if rules.CountsGenerations(w.Kind, w.server.judge.Gates) && w.changesGeneration(object, base) {
		generation, _ := old.Get("generation").Int()
		object = withMetadata(object, "generation", tree.NewInt(generation+1, tree.Pos{}))
	}
	if w.Kind.StatusSubresource {
		object = withField(object, "status", w.Old.Get("status"))
	}
	return object
}

// changesGeneration reports a change outside of metadata. A Deployment's annotations count
// too, since they are copied to its ReplicaSets. So do a ResourceSlice's fields whose gate is off.
func (w *write) changesGeneration(object, old *tree.Value) bool {
	if w.Kind.Is("resource.k8s.io", "ResourceSlice") && w.server.judge.Gates.Drop(w.Object, w.Kind) != w.Object {
		return true
	}
	return !tree.Equal(object.Without("metadata"), stored.WithoutServerFields(old, w.Kind).Without("metadata")) ||
		w.Kind.Is("apps", "Deployment") && !tree.Equal(object.Dig("metadata", "annotations"), old.Dig("metadata", "annotations"))
}

func (w *write) managersAfterApply() *tree.Value {
	own := emptyObject().With("manager", text(w.server.manager)).With("operation", text("Apply"))
	entries := slices.DeleteFunc(slices.Clone(w.Old.Dig("metadata", "managedFields").Items()), func(entry *tree.Value) bool {
		return tree.Equal(entry.Without("apiVersion", "time", "fieldsType", "fieldsV1"), own)
	})
	own = own.With("apiVersion", text(w.Kind.APIVersion)).With("time", now()).
		With("fieldsType", text("FieldsV1")).With("fieldsV1", stored.AppliedFields(w.Object, w.Kind))
	return tree.NewList(append(entries, own), tree.Pos{})
}

func withMetadata(object *tree.Value, key string, value *tree.Value) *tree.Value {
	return withPath(object, value, "metadata", key)
}

func withPath(object, value *tree.Value, keys ...string) *tree.Value {
	if len(keys) == 0 {
		return value
	}
	return cmp.Or(object, emptyObject()).With(keys[0], withPath(object.Get(keys[0]), value, keys[1:]...))
}

func now() *tree.Value { return text(time.Now().UTC().Format(time.RFC3339)) }
