package reference

import (
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A need asks that a target exists or, with a part, that it has that key, port or listener.
type need struct {
	to              kind
	namespace, name string
	// selector stands in for the name of pods. Its labels are like "app=web".
	selector []string
	part     string
}

// A site is where a need is written. Its paths are valid only while it is visited.
type site struct {
	path diag.Path
	// namespace is nil unless the reference names one.
	namespace diag.Path
	// isOneLabel is set if path leads to the value of a label, and not to a whole selector.
	isOneLabel bool
}

// walk visits each value that a path of the table leads to.
func walk(value *tree.Value, steps string, path diag.Path, visit func(*tree.Value, diag.Path)) {
	step, rest, _ := strings.Cut(steps, ".")
	switch {
	case value.IsNull():
	case steps == "":
		visit(value, path)
	case step == "*":
		for i, item := range value.Items() {
			walk(item, rest, append(path, diag.Index(i)), visit)
		}
	default:
		walk(value.Get(step), rest, append(path, diag.Key(step)), visit)
	}
}

// dig returns the value at a path with no *.
func dig(value *tree.Value, steps string) *tree.Value {
	for steps != "" {
		var step string
		step, steps, _ = strings.Cut(steps, ".")
		value = value.Get(step)
	}
	return value
}

// known returns a copy of a string that a finding may show, or "".
func known(value *tree.Value) string {
	if value.IsSensitive() {
		return ""
	}
	return strings.Clone(value.Text())
}

// partOf returns a key or a port as text, or "".
func partOf(value *tree.Value) string {
	if number, isNumber := value.Int(); isNumber && !value.IsSensitive() {
		return strconv.FormatInt(number, 10)
	}
	return known(value)
}

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

func isOptional(holder *tree.Value) bool {
	return holder.Get("optional").IsTrue() || holder.Get("optional").IsUnknown() || holder.IsOpen()
}

// eachNeed visits the needs of a manifest, always in the same order.
func (o *Object) eachNeed(manifest *tree.Value, visit func(need, site)) {
	rows := table[o.kind()]
	if rows == nil {
		return
	}
	buffer := make(diag.Path, 0, 16)
	for i := range rows {
		r := &rows[i]
		walk(manifest, r.at, buffer, func(holder *tree.Value, path diag.Path) {
			if n, isNeeded := r.read(holder, o.namespace); isNeeded && (r.unless == nil || !r.unless(manifest, holder)) {
				r.visit(n, holder, path, visit)
			}
		})
	}
	if template, isWorkload := podTemplates[o.kind()]; isWorkload && o.namespace != unknown {
		walk(manifest, joined(template, "spec"), buffer, func(spec *tree.Value, path diag.Path) { o.eachSubPath(spec, path, visit) })
	}
}

// read returns the need for the target itself. It reports false if too little of that is known.
func (r *row) read(holder *tree.Value, own string) (need, bool) {
	n := need{to: r.to, namespace: own}
	if r.kindOf != nil {
		n.to = r.kindOf(holder)
	}
	if r.namespace != "" {
		if written := nameIn(holder, r.namespace); written != "" {
			n.namespace = written
		}
	}
	if n.to.isClusterScoped() {
		n.namespace = ""
	}
	switch {
	case r.labels != nil:
		n.selector = selectorOf(r.labels(holder))
	case n.to == anyPod:
		n.selector = selectorOf(dig(holder, r.name))
	default:
		n.name = known(dig(holder, r.name))
	}
	return n, n.to.name != "" && (n.name != "" || n.selector != nil) && n.namespace != unknown && !isOptional(holder)
}

func (r *row) visit(n need, holder *tree.Value, path diag.Path, visit func(need, site)) {
	at := site{isOneLabel: r.labels != nil}
	if r.namespace != "" && holder.Get(r.namespace) != nil {
		at.namespace = slices.Concat(path, diag.Path{diag.Key(r.namespace)})
	}
	walk(holder, r.name, path, func(_ *tree.Value, path diag.Path) { at.path = path; visit(n, at) })
	for _, steps := range r.parts {
		walk(holder, steps, path, func(part *tree.Value, path diag.Path) {
			// A container listens on any number that it likes, so only a name must be declared.
			if n.part = partOf(part); n.part != "" && (n.to != anyPod || !isNumber(n.part)) {
				visit(n, site{path: path})
			}
		})
	}
}

// eachSubPath visits the keys that containers mount one by one. For a key that is not there, they get an empty folder.
func (o *Object) eachSubPath(spec *tree.Value, path diag.Path, visit func(need, site)) {
	if spec.Get("volumes") == nil {
		return
	}
	volumes := map[string]need{}
	for _, volume := range spec.Get("volumes").Items() {
		holder, n := volume.Get("configMap"), need{to: configMap, namespace: o.namespace, name: known(volume.Dig("configMap", "name"))}
		if holder == nil {
			holder, n.to, n.name = volume.Get("secret"), secret, known(volume.Dig("secret", "secretName"))
		}
		if name := volume.Get("name").Text(); name != "" && n.name != "" && holder.Get("items").IsNull() && !isOptional(holder) {
			volumes[name] = n
		}
	}
	for _, list := range containerLists {
		walk(spec, list+".*.volumeMounts.*", path, func(mount *tree.Value, path diag.Path) {
			n, isKeyed := volumes[mount.Get("name").Text()]
			if n.part = known(mount.Get("subPath")); isKeyed && strings.Trim(n.part, ".") != "" && !strings.Contains(n.part, "/") {
				visit(n, site{path: append(path, diag.Key("subPath"))})
			}
		})
	}
}

// selectorOf returns the labels that a template must have, or nil if they are not all known.
func selectorOf(mapping *tree.Value) (labels []string) {
	if isVague(mapping) {
		return nil
	}
	for _, field := range mapping.Fields() {
		if field.Value.Kind() != tree.String || field.Value.IsSensitive() {
			return nil
		}
		if !isControllersLabel(field.Key) {
			labels = append(labels, field.Key+"="+field.Value.Text())
		}
	}
	return labels
}

// MissingPorts returns a warning for each probe or hook that names a port which its container lacks.
func MissingPorts(manifest *tree.Value) (found diag.List) {
	template, isWorkload := podTemplates[kindOf(manifest)]
	if !isWorkload {
		return nil
	}
	buffer := make(diag.Path, 0, 16)
	for _, list := range containerLists {
		walk(manifest, joined(template, "spec."+list+".*"), buffer, func(container *tree.Value, path diag.Path) {
			for _, steps := range namedPorts {
				walk(container, steps, path, func(port *tree.Value, path diag.Path) {
					name, declared := known(port), parts{}
					if isNumber(name) {
						return
					}
					if declared.addEach(container, "ports", "name"); !declared.mayHave(name) {
						found = append(found, diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeReference, Path: slices.Clone(path),
							Position: port.Pos().Position(), Message: "the container has no port named " + tree.Quote(name),
							Suggestion: declared.closest(name), Help: "give one of its ports that name, or write the port's number here"})
					}
				})
			}
		})
	}
	return found
}

var namedPorts = []string{
	"livenessProbe.httpGet.port", "livenessProbe.tcpSocket.port", "readinessProbe.httpGet.port", "readinessProbe.tcpSocket.port",
	"startupProbe.httpGet.port", "startupProbe.tcpSocket.port", "lifecycle.postStart.httpGet.port", "lifecycle.preStop.httpGet.port",
}
