package rules

import (
	"net/url"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds/exclusive"
	"github.com/morphcheck/morphcheck/internal/server/features"
)

const (
	admission      = "admissionregistration.v1."
	webhookKinds   = admission + "ValidatingWebhookConfiguration " + admission + "MutatingWebhookConfiguration"
	policyKinds    = admission + "ValidatingAdmissionPolicy " + admission + "MutatingAdmissionPolicy"
	bindingKinds   = admission + "ValidatingAdmissionPolicyBinding " + admission + "MutatingAdmissionPolicyBinding"
	admissionKinds = webhookKinds + " " + policyKinds + " " + bindingKinds

	staticSuffix = ".static.k8s.io"
)

func webhookRules(t table) {
	t.add(admissionKinds, whole(func(c cursor) {
		name := c.get("metadata", "name")
		name.expect(!strings.HasSuffix(name.text(), staticSuffix), `a name that does not end in "`+staticSuffix+`", which is reserved`)
	}).gated(features.ManifestBasedAdmissionControlConfig).onCreate())
	t.add(webhookKinds, optional("webhooks", waivable("names of webhooks", unique("name"))))
	t.add(admission+"ValidatingWebhook "+admission+"MutatingWebhook",
		required("name", subdomain, func(c cursor) {
			c.expect(strings.Count(c.text(), ".") >= 2, `a domain name with at least three parts, such as "check.example.com"`)
		}),
		required("clientConfig"),
		required("sideEffects", waivable("side effects", oneOf("None", "NoneOnDryRun"))),
		required("admissionReviewVersions", each(dns1035Label), unique(), waivable("review versions", func(c cursor) {
			if !c.has("v1") && !c.has("v1beta1") {
				c.errorf(`must have "v1" or "v1beta1"`)
			}
		})),
		optional("timeoutSeconds", between(1, 30)),
		optional("namespaceSelector", labelSelector), optional("objectSelector", labelSelector),
		optional("matchConditions", maxItems(64), unique("name")))
	t.add(admission+"MatchCondition", required("name", qualifiedName), required("expression", notBlank))
	t.add(admission+"WebhookClientConfig", optional("url", webhookURL), whole(exactlyOne(exclusive.Fields("WebhookClientConfig")...)))
	t.add(admission+"ServiceReference", required("name"), required("namespace"), optional("port", portNumber), optional("path", webhookPath))
	t.add(admission+"RuleWithOperations "+admission+"NamedRuleWithOperations",
		required("operations", loneWildcard), required("apiGroups", loneWildcard), required("apiVersions", each(notEmpty), loneWildcard),
		required("resources", each(notEmpty), overlappingResources))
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
