package secret

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestBase64IsMaskedByWhatItHolds(t *testing.T) {
	const dockerConfig = `{"auths": {"r.example": {"auth": "§"}}}`
	for _, c := range []struct {
		form, content string
		isMasked      bool
	}{
		{dockerConfig, "bob:swordfish", true},
		{dockerConfig, "deploy:Tr0ub4dor-x9", true},
		{"_auth=§", "ci:hunter2", true},
		{"  .dockerconfigjson: §\n", strings.Replace(dockerConfig, "§", "Ym9iOnN3b3JkZmlzaA==", 1), true},
		{"  database: §\n", "postgres://app:Tr0ub4dor-x9@db/shop", true},
		{`{"content": "§"}`, "PORT=3000\nAPI_TOKEN=" + randomValue + "\n", true},
		{dockerConfig, "a:secret", false},
		{"  database: §\n", "postgres://db.internal:5432/shop", false},
		{`{"cursor": "§"}`, "cursor:v2:20240101:8842", false},
		{`{"content": "§"}`, "token = next_token()\nreturn token\n", false},
		{"data:image/png;base64,§", "\x89PNG\r\n\x1a\n password=" + randomValue, false},
	} {
		encoded := base64.StdEncoding.EncodeToString([]byte(c.content))
		want := strings.Replace(c.form, "§", encoded, 1)
		got, names := Known{}.Mask(want)
		if c.isMasked {
			want = strings.Replace(c.form, "§", "["+strings.Join(names, "")+maskEnd, 1)
		}
		if got != want {
			t.Errorf("%q in %q became %q", c.content, c.form, got)
		}
	}
}
