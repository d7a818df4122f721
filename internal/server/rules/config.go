package rules

import (
	"encoding/base64"
	"encoding/json"

	"github.com/morphcheck/morphcheck/diag"
)

const maxDataSize = 1 << 20

func configRules(t table) {
	t.add("core.v1.ConfigMap", optional("data", keys(dataKey)), optional("binaryData", keys(dataKey)), whole(func(c cursor) {
		c.get("binaryData").each(func(entry cursor) {
			if c.get("data", entry.name()).exists() {
				entry.key().errorf("the key is in data too, but must be in only one of them")
			}
		})
		dataSize(c.get("data"), c.get("binaryData"))
	}))
	t.add("core.v1.Secret", optional("data", keys(dataKey)), optional("stringData", keys(dataKey)),
		whole(func(c cursor) { dataSize(c.get("stringData"), c.get("data")) }), whole(secretType))
}

// dataSize counts the values of a map of texts and of one in base64, whose entries give way to the first's.
func dataSize(plain, encoded cursor) {
	var plainSize, encodedSize int
	for _, field := range plain.value.Fields() {
		plainSize += len(field.Value.Text())
	}
	for _, field := range encoded.value.Fields() {
		encodedSize += len(field.Value.Text())
	}
	if plainSize+encodedSize <= maxDataSize {
		return
	}
	encodedSize = 0
	for _, field := range encoded.value.Fields() {
		if !plain.get(field.Key).exists() {
			encodedSize += len(decoded(field.Value.Text()))
		}
	}
	larger := plain
	if encodedSize > plainSize {
		larger = encoded
	}
	if size := plainSize + encodedSize; size > maxDataSize {
		larger.errorf("the values take %d bytes, but must take at most %d", size, maxDataSize)
	}
}

func decoded(text string) []byte {
	data, _ := base64.StdEncoding.DecodeString(text) // conform has made any other text unknown
	return data
}

// secretEntry returns a Secret's entry and its content. stringData goes before data.
func secretEntry(secret cursor, key string) (cursor, []byte) {
	if entry := secret.get("stringData", key); entry.exists() {
		return entry, []byte(entry.text())
	}
	entry := secret.get("data", key)
	return entry, decoded(entry.text())
}

func secretType(secret cursor) {
	kind := secret.get("type")
	need := func(key string) (cursor, []byte) {
		entry, content := secretEntry(secret, key)
		if !entry.exists() {
			entry.missing("in data or stringData when type is " + kind.show())
		}
		return entry, content
	}
	switch kind.text() {
	case "kubernetes.io/service-account-token":
		secret.get("metadata", "annotations", "kubernetes.io/service-account.name").require("in a service account's token")
	case "kubernetes.io/dockercfg":
		jsonObject(need(".dockercfg"))
	case "kubernetes.io/dockerconfigjson":
		jsonObject(need(".dockerconfigjson"))
	case "kubernetes.io/basic-auth":
		user, _ := secretEntry(secret, "username")
		if password, _ := secretEntry(secret, "password"); !user.exists() && !password.exists() {
			secret.get("data").report(diag.CodeRequired, `needs "username" or "password", here or in stringData, when type is %s`, kind.show())
		}
	case "kubernetes.io/ssh-auth":
		if entry, content := need("ssh-privatekey"); len(content) == 0 {
			entry.missing("")
		}
	case "kubernetes.io/tls":
		for _, key := range [...]string{"tls.crt", "tls.key"} {
			secret.try(func(cursor) { need(key) }) // one that is unknown does not excuse the other
		}
	}
}

func jsonObject(entry cursor, content []byte) {
	var object map[string]any
	if json.Unmarshal(content, &object) != nil {
		entry.errorf("must hold a JSON object")
	}
}
