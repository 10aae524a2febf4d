package secret

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const randomValue = "zq81Kd7mPx4Vb2Nw9Ls5"

// In each form, § is the secret.
var namedForms = []string{
	"DB_PASSWORD=§", "export API_TOKEN='§'", "SMTP_PW=§ make", "password: §", "  db_password: \"§\" # prod",
	`{"client_secret": "§", "a": 1}`, `{\"password\":\"§\"}`, "{'apiKey': '§'}", "password = §", "spring.datasource.password=§",
	"<password>§</password>", `<add key="ApiKey" value="§" />`, "- name: DB_PASSWORD\n  value: §",
	`{"Name": "API_KEY", "Value": "§"}`, "define('DB_PASSWORD', '§');", "'secret' => '§',", `password := "§"`,
	`os.environ["API_KEY"] = "§"`, `password: str = "§"`, "Server=db;User=a;Password=§;Encrypt=true", "Server=a;Pwd=§;",
	"https://x/?a=1&token=§&b=2", "postgres://app:§@db/shop", "redis://:§@cache", "tool --password §", "tool --token=§ run",
	"Authorization: Bearer §", `"authorization": "Basic §"`, "X-Api-Key: §", "level=info password=§ user=a",
	"{User:a Password:§}", "DB_PASSWORD     §", "| DB_PASSWORD | § |", "machine h login a password §",
	"password: \x1b[32m'§'\x1b[39m", "password: |\n  §\n", "conf/a.yml:3:  password: §\r\n", "//r/:_authToken=§",
	"Settings(api_key='§', debug=True)", "SECRET_KEY_BASE=§", "+JWT_SECRET=§", "ALTER USER a PASSWORD '§';",
	"app 12 0.0 mysql -uroot -p§ shop", "+ curl -u admin:§ https://a", "+ docker login -u a -p §",
	"app:§@tcp(db:3306)/shop", "CREATE USER a IDENTIFIED BY '§';", "API key: §", "Unseal key: §",
	"DB_PASSWORD_READONLY=§", "API_KEY_OPENAI=§", `psk="§"`, "| api_key | § | 2 |",
	"│ client_secret │ § │",
}

func TestOnlyTheValueIsMasked(t *testing.T) {
	for _, value := range []string{randomValue, "Tr0ub4dor-x9", "9f86d081884c7d659a2feaa0c55ad015"} {
		for _, form := range namedForms {
			got, names := Known{}.Mask(strings.Replace(form, "§", value, 1))
			if len(names) != 1 || got != strings.Replace(form, "§", "["+names[0]+maskEnd, 1) {
				t.Errorf("%q with %s became %q", form, value, got)
			} else if again, _ := (Known{}).Mask(got); again != got {
				t.Errorf("%q became %q", got, again)
			}
		}
	}
}

func TestShapesAndWeakPasswordsAreMasked(t *testing.T) {
	const line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7zq81Kd7mPx4V"
	for form, value := range map[string]string{
		"using § now": "ghp_" + randomValue + "a1B2c3D4e5F6g7H8", "id §": "AKIA" + "ZQ81KD7MPX4VB2NW",
		"jwt §.": "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + randomValue, "origin https://§@host/r": randomValue,
		"https://hooks.slack.com/services/§": "T01/B02/" + randomValue, "password: §": "swordfish",
		`"password": "§"`: "correct horse battery staple", "DB_PASS=§": "p@ss(w0rd!", "passwd = §": "hunter2",
		"-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----":             line + "\nAb3=",
		`"-----BEGIN RSA PRIVATE KEY-----\n§\n-----END RSA PRIVATE KEY-----\n"`: line + `\n` + line,
		"password=SecretStr('§')": randomValue, `<string name="api_key">§</string>`: randomValue,
		"env.API_KEY || '§'": randomValue, "api_keys:\n  - §\n": randomValue,
		`set("X-API-Key", "§")`: randomValue, `char password[] = "§";`: randomValue,
		"variable \"db_password\" {\n  default = \"§\"": randomValue, "Unseal Key 1: §": randomValue,
		"stripeKey: '§'": randomValue, "https://maps/?key=§": randomValue,
	} {
		text := strings.Replace(form, "§", value, 1)
		got, names := Known{}.Mask(text)
		breaks := strings.Repeat("\n", strings.Count(value, "\n"))
		if len(names) != 1 || got != strings.Replace(form, "§", "["+names[0]+maskEnd+breaks, 1) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestCodeIsNotMasked(t *testing.T) {
	for _, text := range []string{
		"| api_key | string | The key |", "| password | varchar(255) | NO |", "| token | base64 |",
		"token = next_token()", "password: string;", "password: str", "Password: cfg.Password,", "self.password = passwd",
		"API_KEY=${API_KEY}", "API_KEY=your-api-key-here", "password: <password>", `token: "{{ vault_token }}"`,
		`PASSWORD = os.environ["PASSWORD"]`, `const tokenKey = "access_token"`, `"password": "Enter your password"`,
		`"js-tokens": "^4.0.0"`, `"integrity": "sha512-` + randomValue + `=="`, "--- PASS: TestBase64Url2 (0.00s)",
		"MAX_TOKENS=4096", "PWD=/home/dev/a1", `nextPageToken: "` + randomValue + `"`, "Token  oauth2.Token",
		`if password == "" {`, `input("Password: ") + "a1b2c3d4"`, "postgres://user:password@localhost/db",
		"Authorization: Bearer $TOKEN", "secretName: db-credentials", "password_file: /run/secrets/db1",
		`const begin, end = "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----"`, "https://r:8080/@scope/a",
		"the --password options are", "type PrivateKey = ed25519.PrivateKey",
		"TOKEN_LIMIT=10000000", "SECRET_ID=" + randomValue, "mysql -p shop", "the sort key is " + randomValue,
		`"token": "", "id": "` + randomValue + `"`, "fix the token\n" + randomValue, `curl -u "$USER:$PASS" h`,
		"commit 9a3c040e1b2d4f5a6c7d8e9f0a1b2c3d4e5f6a7b", "sk-learn-is-a-library-for-python3", "password=password,",
	} {
		if got, _ := (Known{}).Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestKnownValuesAreMaskedAnywhere(t *testing.T) {
	t.Setenv("SMTP_PW", "blue-Otter-42")
	known := Load(nil).Learn("/p/.env", "PORT=3000\nDB_PASSWORD=postgres\nMAILER="+randomValue+"\n").
		Learn("/p/secrets/db", "plum&Heron7\n").Learn("/p/main.go", "NOTE=a1b2c3d4e5f6g7h8i9")
	got, names := known.Mask("3000 postgres blue-Otter-42 x" + randomValue + " plum%26Heron7 a1b2c3d4e5f6g7h8i9")
	if strings.Join(names, " ") != "SMTP_PW MAILER db" || !strings.HasPrefix(got, "3000 postgres [SMTP_PW is set") {
		t.Errorf("got %q", got)
	}
}

func TestAWordThatWasAskedForByNameIsMasked(t *testing.T) {
	for _, c := range []struct {
		command, output string
		isMasked        bool
	}{
		{"terraform output -raw db_password", "Tr0ub4dor-x9", true},
		{"curl -s $URL | jq .access_token", `"` + randomValue + "\"\n", true},
		{"jq -r .id user.json", randomValue, false},
		{"grep -rl password src", "src/v2/login.go\n", false},
		{"grep -l password *", "oauth2_v2.go\n", false},
		{"git log -1 --format=%H -S token", "9a3c040e1b2d4f5a6c7d8e9f0a1b2c3d4e5f6a7b\n", false},
		{`curl -H "X-Key: $API_TOKEN" $URL | jq -r .id`, randomValue, false},
		{"grep -c password app.log", "12345678\n", false},
	} {
		known := Known{}.Answering(c.command, c.output)
		if got, _ := known.Mask(c.output); (got != c.output) != c.isMasked {
			t.Errorf("%s shows %q", c.command, got)
		}
	}
}

func TestJSONKeepsItsShape(t *testing.T) {
	got, _ := Known{}.MaskJSON(`{"a": ["\u00e9", {"password" : "hunter22"}], "out": "x\nAPI_KEY=` + randomValue + `", "n": 1.0}`)
	want := `{"a": ["\u00e9", {"password" : "[password` + maskEnd + `"}], "out": "x\nAPI_KEY=[API_KEY` + maskEnd + `", "n": 1.0}`
	if got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzMask(f *testing.F) {
	for _, form := range namedForms {
		f.Add(strings.Replace(form, "§", randomValue, 1))
	}
	f.Add("echo a | fly secrets set 'A=b' c; -----BEGIN PRIVATE KEY-----")
	known := Known{{"KNOWN", "plum&Heron7"}}
	f.Fuzz(func(t *testing.T, text string) {
		got, names := known.Mask(text + known[0].Text)
		if strings.Contains(got, known[0].Text) || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q became %q, with %q hidden", text, got, names)
		}
		if document, _ := known.MaskJSON(string(gjson.AppendJSONString(nil, text))); !gjson.Valid(document) {
			t.Errorf("%q became the document %s", text, document)
		}
		Redact(text, len(text))
		known.Learn("/p/secrets.env", text)
	})
}

// TestRealTreesStayUntouched measures the folders that HOOKKIT_TREES lists. With -v it shows each mask.
func TestRealTreesStayUntouched(t *testing.T) {
	for _, root := range filepath.SplitList(os.Getenv("HOOKKIT_TREES")) {
		files, touched := 0, 0
		_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || containsListed("test fixture", strings.TrimPrefix(name, root)) {
				return nil //nolint:nilerr // a folder that cannot be read is left out
			}
			if info, err := entry.Info(); err != nil || info.Size() > 1<<20 {
				return nil //nolint:nilerr // and so is a file
			}
			data, _ := os.ReadFile(name)
			if text := string(data); !strings.Contains(text, "\x00") {
				files++
				if found := find(text, false); found != nil {
					touched++
					t.Logf("%s: %.100q", entry.Name(), text[max(0, found[0].start-30):found[0].end])
				}
			}
			return nil
		})
		if t.Logf("TOTAL %s: %d of %d files", root, touched, files); touched*200 > files {
			t.Errorf("more than 1 file in 200 is touched in %s", root)
		}
	}
}

func BenchmarkMask(b *testing.B) {
	source, _ := os.ReadFile("../main.go")
	for name, piece := range map[string]string{
		"source": string(source), "names": "token=", "quotes": `token="\`, "urls": "aa://b", "keys": " PRIVATE KEY-----",
		"schemes": "Bearer:", "blanks": "token \n", "commands": "mysql -pa ", "lists": "token,",
		"line": "token: a b ", "options": "--token a ", "members": `"token":"a",`,
		"base64": "YWJjZGVmZ2hpamtsbW5vcHFy+", "paddings": "YWJjZGVmZ2hpamtsbW5vcHE=", "hashes": " 9f86d081884c7d659a2feaa0c55ad015",
	} {
		for size, bytes := range map[string]int{"small": 1 << 15, "large": 1 << 20} {
			text := strings.Repeat(piece, bytes/len(piece))
			b.Run(name+"/"+size, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Known{}.Mask(text)
				}
			})
		}
	}
}
