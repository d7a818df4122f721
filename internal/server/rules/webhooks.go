package rules

import (
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/morphcheck/morphcheck/internal/kinds"
)

const admission = "admissionregistration.v1."

func webhookRules(t table) {
	t.add(admission+"ValidatingWebhookConfiguration "+admission+"MutatingWebhookConfiguration", optional("webhooks", unique("name")))
	t.add(admission+"ValidatingWebhook "+admission+"MutatingWebhook",
		required("name", subdomain, func(c cursor) {
			c.expect(strings.Count(c.text(), ".") >= 2, `a domain name with at least three parts, such as "check.example.com"`)
		}),
		required("clientConfig"),
		required("sideEffects", oneOf("None", "NoneOnDryRun")),
		required("admissionReviewVersions", each(dns1035Label), unique(), func(c cursor) {
			if !c.has("v1") && !c.has("v1beta1") {
				c.errorf(`must have "v1" or "v1beta1"`)
			}
		}),
		optional("timeoutSeconds", between(1, 30)),
		optional("namespaceSelector", labelSelector), optional("objectSelector", labelSelector),
		optional("matchConditions", maxItems(64), unique("name")))
	t.add(admission+"MatchCondition", required("name", qualifiedName), required("expression", notBlank))
	t.add(admission+"WebhookClientConfig", optional("url", webhookURL), whole(exactlyOne("service", "url")))
	t.add(admission+"ServiceReference", required("name"), required("namespace"), optional("port", portNumber), optional("path", webhookPath))
	t.add(admission+"RuleWithOperations "+admission+"NamedRuleWithOperations",
		required("operations", loneWildcard), required("apiGroups", loneWildcard), required("apiVersions", each(notEmpty), loneWildcard),
		required("resources", each(notEmpty), overlappingResources), optional("scope", oneOf("Cluster", "Namespaced", "*")))
}

func webhookURL(c cursor) {
	address, err := url.Parse(c.text())
	if err != nil || address.Scheme != "https" || address.Host == "" || address.User != nil || address.Fragment != "" || address.RawQuery != "" {
		c.errorf("must be an https URL with a host, and with no user, query or fragment") // not shown: it may hold a password
	}
}

func webhookPath(c cursor) {
	if c.text() == "" || c.text() == "/" {
		return
	}
	absolutePath(c)
	for part := range strings.SplitSeq(strings.TrimSuffix(c.text()[1:], "/"), "/") {
		c.expect(isSubdomain(part), `a path whose parts are lower-case letters, digits, "-" and "."`)
	}
}

// overlappingResources reports what a wildcard already covers. Like the server,
// it lets some overlaps through, depending on their order.
func overlappingResources(list cursor) {
	var earlier textSet
	var lastPlain string
	for _, item := range list.items() {
		name, sub, isSub := strings.Cut(item.text(), "/")
		if !isSub {
			lastPlain = name
		} else if earlier.has(name+"/*") || earlier.has("*/"+sub) {
			item.errorf("is %s, which an earlier wildcard covers", item.show())
		}
		earlier.repeats(item.text())
	}
	if earlier.has("*/*") && list.len() > 1 {
		list.errorf(`has "*/*", so it must have no other item`)
	} else if earlier.has("*") && lastPlain != "*" {
		list.errorf(`has "*", so its other items must be subresources`)
	}
}

// admissionPolicyRules leave the expressions to package celrules.
func admissionPolicyRules(t table) {
	t.add(admission+"ValidatingAdmissionPolicy "+admission+"ValidatingAdmissionPolicyBinding", required("spec"))
	t.add(admission+"ValidatingAdmissionPolicySpec",
		required("matchConstraints", with("resourceRules")),
		optional("matchConditions", maxItems(64), unique("name")),
		optional("auditAnnotations", maxItems(20), unique("key")),
		whole(func(c cursor) { atLeastOneOf(c, "validations", "auditAnnotations") }))
	t.add(admission+"ValidatingAdmissionPolicyBindingSpec", required("policyName", subdomain),
		required("validationActions", unique(), func(c cursor) {
			if c.has("Deny") && c.has("Warn") {
				c.errorf(`must not have both "Deny" and "Warn"`)
			}
		}))
	t.add(admission+"MatchResources", optional("namespaceSelector", labelSelector), optional("objectSelector", labelSelector))
	t.add(admission+"NamedRuleWithOperations", optional("resourceNames", each(pathSegment), unique()))
	t.add(admission+"ParamKind", required("apiVersion", paramVersion), required("kind", kindName))
	t.add(admission+"ParamRef", optional("name", pathSegment), optional("selector", labelSelector),
		required("parameterNotFoundAction", oneOf("Allow", "Deny")), whole(exactlyOne("name", "selector")))
	t.add(admission+"Variable", required("name", celIdentifier), required("expression", notBlank))
	t.add(admission+"AuditAnnotation", required("valueExpression", notBlank, maxLength(5<<10)), required("key", func(c cursor) {
		c.expect(plainValue(c.text()), `at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`)
	}))
	t.add(admission+"Validation", required("expression", notBlank), optional("messageExpression", notBlank),
		optional("reason", oneOf("Forbidden", "Invalid", "RequestEntityTooLarge", "Unauthorized")),
		optional("message", notBlank, func(c cursor) { c.expect(!strings.ContainsAny(strings.TrimSpace(c.text()), "\r\n"), "a single line") }))
}

func paramVersion(c cursor) {
	group, version := kinds.SplitAPIVersion(c.text())
	c.expect((group == "" || isSubdomain(group)) && isDNS1035Label(version), `a version, or a group and version such as "apps/v1"`)
}

func celIdentifier(c cursor) {
	const reserved = " true false null in as break const continue else for function if import let loop package namespace return var void while "
	c.expect(len(validation.IsCIdentifier(c.text())) == 0 && !strings.Contains(reserved, " "+c.text()+" "),
		`a CEL identifier: letters, digits and "_", not starting with a digit, and no reserved word`)
}
