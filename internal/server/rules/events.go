package rules

import (
	"cmp"

	"github.com/morphcheck/morphcheck/internal/server/stored"
)

// eventRules hold for two views of one stored kind, whose fields differ in name.
func eventRules(t table) {
	t.add("core.v1.Event", whole(eventNamespace("involvedObject")), whole(eventDetails("reportingComponent", "message")))

	const old = "in a new Event of events.k8s.io"
	t.add("events.v1.Event", required("eventTime"), required("type", oneOf("Normal", "Warning")),
		optional("deprecatedCount", forbidden(old)).onCreate(), optional("deprecatedFirstTimestamp", forbidden(old)).onCreate(),
		optional("deprecatedLastTimestamp", forbidden(old)).onCreate(),
		optional("deprecatedSource", within("component", forbidden(old)), within("host", forbidden(old))).onCreate(),
		optional("series").when(changed("series")),
		whole(eventNamespace("regarding")), whole(eventDetails("reportingController", "note")))
	t.add("events.v1.EventSeries", required("count", atLeast(2)), required("lastObservedTime"))
}

func eventNamespace(subject string) check {
	return func(event cursor) {
		own, other := event.get("metadata", "namespace"), event.get(subject, "namespace")
		if !own.isSet() {
			return // the client chooses it
		}
		switch timed := event.get("eventTime").isSet(); {
		case !timed && cmp.Or(other.text(), stored.DefaultNamespace) != own.text():
			other.must("the Event's own namespace")
		case timed && !other.isSet() && own.text() != stored.DefaultNamespace && own.text() != "kube-system":
			other.missing(`unless the Event is in "default" or "kube-system"`)
		}
	}
}

func eventDetails(reporter, note string) check {
	return func(event cursor) {
		if !event.get("eventTime").isSet() {
			return
		}
		event.need(reporter, qualifiedName)
		for _, field := range [...]string{"reportingInstance", "action", "reason"} {
			event.need(field, maxLength(128))
		}
		event.may(note, maxLength(1024))
	}
}
