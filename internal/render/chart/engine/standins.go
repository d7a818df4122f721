package engine

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"text/template"
	"time"
)

// certificate has the fields of Sprig's.
type certificate struct{ Cert, Key string }

// standIns replace the functions whose result is random. The two draws differ in every
// character, so that whatever a template makes of them differs too.
func (r *run) standIns() template.FuncMap {
	letters := func(count int) string { return r.drawText(count, "abcdghijk", "mpqrstuvw") }
	pem := func(label string) string {
		return "-----BEGIN " + label + "-----\n" + letters(64) + "\n-----END " + label + "-----\n"
	}
	newCertificate := func(...any) certificate { return certificate{pem("CERTIFICATE"), pem("RSA PRIVATE KEY")} }
	decrypt, _ := pureFunctions()["decryptAES"].(func(string, string) (string, error))
	return template.FuncMap{
		"randAlpha": letters, "randAlphaNum": letters, "randAscii": letters,
		"randNumeric": func(count int) string { return r.drawText(count, "1234", "5678") },
		"randBytes":   func(count int) string { return base64.StdEncoding.EncodeToString([]byte(letters(count))) },
		"randInt":     func(least, beyond int) int { return [...]int{least, beyond - 1}[r.draw()] },
		"uuidv4": func() string {
			digits := r.drawText(30, "abc", "def")
			return fmt.Sprintf("%s-%s-4%s-a%s-%s", digits[:8], digits[8:12], digits[12:15], digits[15:18], digits[18:])
		},
		"shuffle": func(text string) string {
			chars := []rune(text)
			if r.draw() == 1 {
				slices.Reverse(chars)
			}
			return string(chars)
		},
		"now": func() time.Time {
			return [...]time.Time{time.Date(2031, 2, 3, 4, 5, 6, 1e8, time.UTC), time.Date(2042, 11, 25, 15, 46, 57, 2e8, time.UTC)}[r.draw()]
		},
		"ago":           func(any) string { return [...]string{"1h2m3s", "24h35m46s"}[r.draw()] },
		"bcrypt":        func(string) string { return "$2a$10$" + letters(53) },
		"htpasswd":      func(user, _ string) string { return user + ":$2a$10$" + letters(53) },
		"genPrivateKey": func(string) string { return pem("PRIVATE KEY") },
		"genCA":         newCertificate, "genSelfSignedCert": newCertificate, "genSignedCert": newCertificate,
		"genCAWithKey": newCertificate, "genSelfSignedCertWithKey": newCertificate, "genSignedCertWithKey": newCertificate,
		"buildCustomCert": buildCertificate,
		"encryptAES": func(_, plain string) string {
			hidden := letters(44)
			r.encrypted[hidden] = plain
			return hidden
		},
		"decryptAES": func(password, hidden string) (string, error) {
			if plain, isStandIn := r.encrypted[hidden]; isStandIn {
				return plain, nil
			}
			return decrypt(password, hidden)
		},
	}
}

func (r *run) draw() int {
	r.hasDrawn = true
	r.draws++
	return r.job.Draw
}

// drawText returns characters of the draw's alphabet: others for each call, and the same in each render.
func (r *run) drawText(count int, alphabets ...string) string {
	alphabet := alphabets[r.draw()]
	random := rand.NewPCG(uint64(r.draws), 0)
	text := make([]byte, max(count, 0))
	for i := range text {
		text[i] = alphabet[random.Uint64()%uint64(len(alphabet))]
	}
	return string(text)
}

// buildCertificate does not parse its arguments, which may be stand-ins.
func buildCertificate(encodedCert, encodedKey string) (certificate, error) {
	cert, certErr := base64.StdEncoding.DecodeString(encodedCert)
	key, keyErr := base64.StdEncoding.DecodeString(encodedKey)
	return certificate{string(cert), string(key)}, errors.Join(certErr, keyErr)
}
