package rules

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/morphcheck/morphcheck/internal/kinds"
)

// admissionPolicyRules leave the expressions to package celcheck.
func admissionPolicyRules(t table) {
	t.add(policyKinds+" "+bindingKinds, required("spec"))
	t.add(admission+"ValidatingAdmissionPolicySpec "+admission+"MutatingAdmissionPolicySpec",
		required("matchConstraints", with("resourceRules")),
		optional("matchConditions", maxItems(64), unique("name")))
	t.add(admission+"ValidatingAdmissionPolicyBindingSpec "+admission+"MutatingAdmissionPolicyBindingSpec", required("policyName", subdomain))

	noDeletions := below("resourceRules.operations", oneOf("CREATE", "UPDATE", "CONNECT", "*"))
	t.add(admission+"MutatingAdmissionPolicySpec", required("mutations"), required("reinvocationPolicy"), whole(within("matchConstraints", noDeletions)))
	t.add(admission+"MutatingAdmissionPolicyBindingSpec", optional("matchResources", noDeletions))
	t.add(admission+"Mutation", required("patchType"), whole(union("patchType", "ApplyConfiguration", "applyConfiguration", "JSONPatch", "jsonPatch")))
	t.add(admission+"ApplyConfiguration "+admission+"JSONPatch", required("expression", notBlank))

	t.add(admission+"ValidatingAdmissionPolicySpec",
		optional("auditAnnotations", maxItems(20), unique("key")),
		whole(func(c cursor) { atLeastOneOf(c, "validations", "auditAnnotations") }))
	t.add(admission+"ValidatingAdmissionPolicyBindingSpec",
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
		optional("reason", oneOf("Forbidden", "Invalid", "RequestEntityTooLarge")),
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
