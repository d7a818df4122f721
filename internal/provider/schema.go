package provider

import (
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

type attribute = tfprotov6.SchemaAttribute

var (
	textList = tftypes.List{ElementType: tftypes.String}
	textMap  = tftypes.Map{ElementType: tftypes.String}
)

func optional(name string, t tftypes.Type, description string) *attribute {
	return &attribute{Name: name, Type: t, Optional: true, Description: description}
}

func required(name string, t tftypes.Type, description string) *attribute {
	return &attribute{Name: name, Type: t, Required: true, Description: description}
}

func computed(name string, t tftypes.Type, description string) *attribute {
	return &attribute{Name: name, Type: t, Computed: true, Description: description}
}

func computedSecret(name string, t tftypes.Type, description string) *attribute {
	return &attribute{Name: name, Type: t, Computed: true, Sensitive: true, Description: description}
}

func secret(name, description string) *attribute {
	return &attribute{Name: name, Type: tftypes.String, Optional: true, Sensitive: true, Description: description}
}

// block is a list, as in hashicorp/kubernetes, so that its state reads as ours.
func block(name string, maxItems int64, description string, attributes ...*attribute) *tfprotov6.SchemaNestedBlock {
	return &tfprotov6.SchemaNestedBlock{TypeName: name, Nesting: tfprotov6.SchemaNestedBlockNestingModeList, MaxItems: maxItems,
		Block: &tfprotov6.SchemaBlock{Description: description, Attributes: attributes}}
}

func providerSchema() *tfprotov6.Schema {
	text := tftypes.String
	return &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{
		Description: "Manages any Kubernetes object by server-side apply, and checks it at plan time, without a cluster.",
		Attributes: []*attribute{
			optional("crds", textList, "Files and folders of CRDs or OpenAPI documents. Their kinds are planned without a cluster."),
			optional("kubernetes_version", text, "The release whose built-in kinds and rules are used, such as 1.34. "+
				"By default, types are those of the newest embedded release, and rules those of the cluster's if it can be reached."),
			optional("retry_for", text, "How long a request is tried again after a fault that may pass, such as 30s. The default is 1m."),
			optional("config_path", text, "A kubeconfig file."),
			optional("config_paths", textList, "Kubeconfig files, which are merged."),
			optional("config_context", text, "The kubeconfig's context to use."),
			optional("config_context_auth_info", text, "The kubeconfig's user to use."),
			optional("config_context_cluster", text, "The kubeconfig's cluster to use."),
			optional("host", text, "The API server's URL."),
			secret("token", "A bearer token."),
			optional("username", text, "The user for basic authentication."),
			secret("password", "The password for basic authentication."),
			optional("client_certificate", text, "A client certificate, in PEM."),
			secret("client_key", "The client certificate's key, in PEM."),
			optional("cluster_ca_certificate", text, "The certificates to trust, in PEM."),
			optional("insecure", tftypes.Bool, "Do not verify the server's certificate."),
			optional("tls_server_name", text, "The name to expect in the server's certificate."),
			optional("proxy_url", text, "An HTTP, HTTPS or SOCKS5 proxy."),
		},
		BlockTypes: []*tfprotov6.SchemaNestedBlock{block("exec", 1, "A program that prints credentials.",
			required("api_version", text, "The version of ExecCredential, such as client.authentication.k8s.io/v1."),
			required("command", text, "The program."),
			optional("args", textList, "Its arguments."),
			optional("env", textMap, "More environment variables for it."))},
	}}
}

func waitBlock(description string) *tfprotov6.SchemaNestedBlock {
	wait := block("wait", 1, description,
		optional("fields", textMap, `Paths, each with a regular expression for its value, or "*" for any value.`),
		optional("rollout", tftypes.Bool, "Wait for the pods of a Deployment, StatefulSet or DaemonSet."))
	wait.Block.BlockTypes = []*tfprotov6.SchemaNestedBlock{block("condition", 0, "An entry of status.conditions.",
		optional("type", tftypes.String, "The condition's type."),
		optional("status", tftypes.String, `Its status. The default is "True".`))}
	return wait
}

// resourceSchema holds what both resources have, around their own attributes and those of field_manager.
func resourceSchema(description string, own []*attribute, manager ...*attribute) *tfprotov6.Schema {
	text := tftypes.String
	return &tfprotov6.Schema{Version: 1, Block: &tfprotov6.SchemaBlock{
		Description: description,
		Attributes: append(own,
			computed("name", text, "The object's name."),
			computed("namespace", text, "Its namespace, or null if its kind has none."),
			computed("uid", text, "Its uid."),
			computed("status", tftypes.DynamicPseudoType, "Its status, or null."),
			computedSecret("object", tftypes.DynamicPseudoType, "The object as the server has it, less managedFields and a Secret's values."),
			&attribute{Name: "manifest_wo", Type: tftypes.DynamicPseudoType, Optional: true, WriteOnly: true, Sensitive: true,
				Description: "Fields that are merged into manifest, and are in no plan, state or message. They are sent on create, " +
					"when manifest_wo_version changes, and where the object lacks one. They are not drift."},
			optional("manifest_wo_version", tftypes.Number, "Change it to send manifest_wo anew."),
			optional("computed_fields", textList, "Paths of fields whose values others may change."),
			optional("sensitive_fields", textList, "Paths of fields to keep out of object and status."),
			optional("object_fields", textList, "Limits object to these paths, its identity and its uid. Drift is still found everywhere.")),
		BlockTypes: []*tfprotov6.SchemaNestedBlock{
			block("field_manager", 1, "Who owns the manifest's fields.",
				append(manager, optional("force_conflicts", tftypes.Bool, "Take fields from other managers instead of failing."))...),
			waitBlock("What to wait for after a create or an update."),
			block("timeouts", 1, "Durations like 90s or 15m. Each is 10m by default.",
				optional("create", text, "For a create, with its wait."),
				optional("update", text, "For an update, with its wait."),
				optional("delete", text, "For a destroy.")),
		},
	}}
}

func manifestSchema() *tfprotov6.Schema {
	text := tftypes.String
	return resourceSchema("One Kubernetes object, managed by server-side apply.", []*attribute{
		required("manifest", tftypes.DynamicPseudoType, "The object as you want it."),
		optional("if_exists", text, `What a create does if the object exists: "fail" (the default), or "adopt", which acts as an import does.`),
		optional("on_immutable", text, `What a change that the server refuses in place leads to: "replace", "fail", or "auto" (the default), `+
			"which replaces a built-in kind unless that loses data or an address."),
		optional("on_destroy", text, `"delete" (the default), or "keep", which leaves the object in the cluster.`),
		optional("force_destroy", tftypes.Bool, "Delete a CRD though it has objects, and those with it. Apply it before the destroy or the replacement."),
		optional("delete_cascade", text, `What becomes of a deleted object's dependents: they go after it with "background" (the default), `+
			`before it with "foreground", and stay with "orphan".`),
	}, optional("name", text, "The field manager. By default, each resource has one of its own."))
}

func patchSchema() *tfprotov6.Schema {
	return resourceSchema("Some fields of an object that someone else owns. Destroy puts back what was there before.", []*attribute{
		required("manifest", tftypes.DynamicPseudoType, "The fields, with the apiVersion, kind, name and namespace of an object that exists."),
		computed(patchManager, tftypes.String, "The patch's own field manager, which is made when it is created."),
	})
}

func dataSchema(description string, own []*attribute, blocks ...*tfprotov6.SchemaNestedBlock) *tfprotov6.Schema {
	return &tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{
		Description: description,
		Attributes: append(own,
			required("api_version", tftypes.String, "The group and version, such as apps/v1."),
			required("kind", tftypes.String, "The kind, such as Deployment.")),
		BlockTypes: append(blocks, block("timeouts", 1, "A duration like 90s or 15m.", optional("read", tftypes.String, "For the read. The default is 10m."))),
	}}
}

func objectSchema(description string) *tfprotov6.Schema {
	return dataSchema(description, []*attribute{
		required("name", tftypes.String, "The object's name."),
		optional("namespace", tftypes.String, `Its namespace, if its kind has one. The default is "default".`),
		computed("object", tftypes.DynamicPseudoType, "The object, less managedFields and a Secret's values."),
		computedSecret("secret_data", textMap, "A Secret's values, decoded. One that is not UTF-8 text is left out."),
		computedSecret("secret_data_base64", textMap, "All of a Secret's values, in base64."),
	}, waitBlock("What to wait for. With this block, even if it is empty, the read also waits for the object to exist."))
}

func objectsSchema() *tfprotov6.Schema {
	bySecret := tftypes.Map{ElementType: textMap}
	return dataSchema("Lists the objects of a kind, typed by its schema.", []*attribute{
		optional("namespace", tftypes.String, "The namespace to look in. The default is all of them."),
		optional("label_selector", tftypes.String, "A selector like app=web,tier!=cache."),
		optional("field_selector", tftypes.String, "A selector like status.phase=Running."),
		computed("objects", tftypes.DynamicPseudoType, "The objects, less managedFields and a Secret's values, in the server's order."),
		computedSecret("secret_data", bySecret, "Each Secret's values, decoded, by namespace/name. One that is not UTF-8 text is left out."),
		computedSecret("secret_data_base64", bySecret, "All of each Secret's values, in base64, by namespace/name."),
	})
}
