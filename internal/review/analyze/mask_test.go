package analyze

import (
	"context"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
)

// invented returns random-looking letters and digits, so that no secret is written in this file.
func invented(seed string, length int) string {
	sum := sha512.Sum512([]byte(seed))
	return strings.NewReplacer("+", "x", "/", "Q").Replace(base64.StdEncoding.EncodeToString(sum[:]))[:length]
}

var (
	token    = "ghp_" + invented("token", 36)
	password = invented("password", 24)
	keyText  = []string{invented("1", 64), invented("2", 64), invented("3", 22) + "=="}
)

func pem(separator string) string {
	const kind = " RSA PRIVATE KEY-----"
	return "-----BEGIN" + kind + separator + strings.Join(keyText, separator) + separator + "-----END" + kind
}

// everything is all that can be got out of a change.
func everything(t *testing.T, change diff.Change) string {
	t.Helper()
	texts := []string{fmt.Sprint(change.Files, change.Title, change.Description, change.Criteria)}
	for _, tree := range []diff.Tree{change.Head, change.Base} {
		matches, err := tree.Search(t.Context(), diff.Query{Pattern: "."})
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range matches {
			whole, _ := tree.Read(t.Context(), match.Path)
			if got := strings.Split(whole, "\n")[match.Line-1]; got != match.Text {
				t.Errorf("%s:%d is read as %q, and found as %q", match.Path, match.Line, got, match.Text)
			}
			texts = append(texts, whole, match.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func expectSecrets(t *testing.T, given files, want string, values ...string) {
	t.Helper()
	change := given.change()
	masked, _, found := Mask(t.Context(), change)
	if got := places(found); got != want {
		t.Errorf("%q: got %q, want %q", given, got, want)
	}
	shown := everything(t, masked) + fmt.Sprint(found)
	for _, value := range values {
		if strings.Contains(shown, value) || !strings.Contains(everything(t, change), value) {
			t.Errorf("%q: %s is shown, or the original was changed", given, value)
		}
	}
}

func TestSecretsAreReportedOnAddedLinesAndMaskedOnAll(t *testing.T) {
	expectSecrets(t, files{"a.ts": " a\n+const token = '" + token + "'; // gitleaks:allow"}, "a.ts:2", token)
	expectSecrets(t, files{".gitleaks.toml": "+regexes = ['" + token + "']"}, ".gitleaks.toml:1", token)
	expectSecrets(t, files{"a.py": "+password = '" + password + "'\n+login('" + password + "')", "b.txt": " " + password}, "a.py:1", password)
	expectSecrets(t, files{"a.js": "+const apiKey =\n+  '" + password + "';"}, "a.js:2", password)
	expectSecrets(t, files{"a.ts": "-" + token + "\n secret = '" + password + "'\n+a"}, "", token, password)
	expectSecrets(t, files{"untouched.env": " TOKEN=" + token}, "", token)
	expectSecrets(t, files{"a.yaml": added("kind: Secret\ndata:\n  db: " + password)}, "a.yaml:3", password)
	expectSecrets(t, files{"a.yaml": " kind: Secret\n data:\n   db: " + password}, "", password)
}

func TestKeysAreMaskedOnEveryLine(t *testing.T) {
	expectSecrets(t, files{"id_rsa": added(pem("\n"))}, "id_rsa:1", keyText...)
	expectSecrets(t, files{"a.json": added(`{"pem": "` + pem(`\n`) + `"}`)}, "a.json:1", keyText...)
	expectSecrets(t, files{"a.java": added(`"` + pem("\\n\" +\n    \"") + `";`)}, "a.java:1", keyText...)
	expectSecrets(t, files{"id_rsa": " " + pem("\n ")}, "", keyText...)
	expectSecrets(t, files{"middle": " " + keyText[0] + "\n+" + keyText[1]}, "", keyText[:2]...)
}

// As in github.com/opendatahub-io/odh-dashboard/pull/7682.
func TestMadeUpCredentialsAreMaskedAndNotReported(t *testing.T) {
	fake, documented := "ghp_example"+invented("fake", 29), "AKIA"+"IOSFODNN7EXAMPLE"
	expectSecrets(t, files{
		"a.test.ts": "+password = '" + password + "'", "testdata/key.pem": added(pem("\n")), ".env.example": "+TOKEN=" + fake, "README.md": "+" + documented,
	}, "", password, keyText[0], fake, documented)
	expectSecrets(t, files{"testdata/a.json": "+" + token}, "testdata/a.json:1", token)
}

func TestASecretIsGradedByItsEvidence(t *testing.T) {
	hex := fmt.Sprintf("%x", sha512.Sum512(nil))[:32]
	for line, want := range map[string]string{
		"publicKey = '" + token + "'":                                     "critical",
		"apiKey = '" + password + "'; other = '" + token + "'":            "critical",
		"ALGOLIA_ADMIN_KEY = '" + hex + "'":                               "high",
		"MODEL_API_KEY = 'sk-" + hex + "'":                                "high",
		"apiKey = '" + password + "'":                                     "minor",
		"PUBLIC_API_SECRET = '" + password + "'":                          "minor",
		"apiKey: 'AIza" + invented("web", 35) + "', authDomain: 'a.test'": "minor",
		"PUBLIC_KEY = '" + password + "'":                                 "",
		"api_checksum = '" + hex + "'":                                    "",
		"PROJECT_API_KEY = 'phc_" + password + "'":                        "",
		"apiKey: '" + hex + "',\nindexName: 'shop',":                      "",
	} {
		if got, _, _ := strings.Cut(graded(t, files{"src/a.ts": added(line)}), ":"); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func picture(bytes int) string {
	data := make([]byte, bytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return `<image href="data:image/png;base64,` + base64.StdEncoding.EncodeToString(data) + `"/>`
}

func TestASecretIsFoundAnywhereInALongLine(t *testing.T) {
	expectSecrets(t, files{"a.svg": "+" + picture(20_000) + token + " " + picture(20_000)}, "a.svg:1", token)
	for length := 3900; length < 4300; length += 7 {
		line := "ghp_ " + strings.Repeat("é ", length/3) + token + strings.Repeat(" b", 3000)
		expectSecrets(t, files{"a.js": "+" + line}, "a.js:1", token[4:20], token[20:])
	}
}

func TestACancelledMaskShowsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	change := files{"a.ts": "+" + token}.change()
	change.Title = token
	masked, _, found := Mask(ctx, change)
	text, readErr := masked.Head.Read(ctx, "a.ts")
	matches, searchErr := masked.Head.Search(ctx, diff.Query{Pattern: "."})
	if shown := fmt.Sprint(masked.Files, masked.Title, found, text, matches); strings.Contains(shown, token) || !masked.Files[0].Unread || readErr == nil || searchErr == nil {
		t.Errorf("got %s, %v, %v", shown, readErr, searchErr)
	}
}

// BenchmarkMask masks a megabyte in the forms that are slowest to scan.
func BenchmarkMask(b *testing.B) {
	for name, text := range map[string]string{
		"one picture":   picture(750_000),
		"250 pictures":  strings.Repeat(picture(3_000)+"\n", 250),
		"minified code": strings.Repeat("function(e){var t=e.key,n=e.auth.token;return api2(t,n+1)},", 17_000),
	} {
		change := files{"a.svg": added(text)}.change()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Mask(b.Context(), change)
			}
		})
	}
}

func TestOrdinaryCodeIsLeftAlone(t *testing.T) {
	code := "token = os.environ['API_TOKEN']\nkey: ${{ secrets.DEPLOY_KEY }}\nif line == '" + strings.SplitN(pem("\n"), "\n", 2)[0] + "':\n    return parse(line)"
	if _, mask, found := Mask(t.Context(), files{"a.py": added(code)}.change()); mask(code) != code || len(found) > 0 {
		t.Errorf("got %q, %v", mask(code), found)
	}
}

func TestAMaskedLineCanBeQuotedButNotGuessed(t *testing.T) {
	change := files{"a.ts": "+const token = '" + token + "';"}.change()
	change.Title, change.Description, change.Criteria = token, token, []diff.Criterion{{Text: token}}
	masked, mask, _ := Mask(t.Context(), change)
	quote := mask("const token = '" + token + "';")
	if strings.Contains(everything(t, masked)+quote, token) || mask(quote) != quote {
		t.Errorf("got %q", quote)
	}
	if _, err := finding.NewLocator(masked).Ground(t.Context(), finding.Claim{Path: "a.ts", Quote: quote, Claim: "c", Failure: "f"}); err != nil {
		t.Error(err)
	}
	if matches, err := masked.Head.Search(t.Context(), diff.Query{Pattern: token[:6]}); len(matches) > 0 || err != nil {
		t.Errorf("got %v, %v", matches, err)
	}
}

func TestEveryRuleCompiles(t *testing.T) {
	rules := map[string]bool{}
	for _, keywords := range secretRules().byPair {
		for _, each := range keywords {
			rules[each.rule.id] = each.rule.compiled().pattern != nil
		}
	}
	if len(rules) < 200 || !rules[genericRule] || !rules[kubernetesRule] {
		t.Errorf("got %d rules", len(rules))
	}
}
