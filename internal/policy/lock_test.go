package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const orgName = "acme/.github:pullgate.yml"

func governed(organisation, own string) Sources {
	sources := configured(own)
	sources.Organisation = &File{Name: orgName, Text: organisation}
	return sources
}

// valueOf returns a setting as JSON, or "" if the policy has none with that key.
func valueOf(p *Policy, key string) string {
	for _, setting := range p.Settings() {
		if setting.Key == key {
			text, _ := json.Marshal(setting.Value)
			return string(text)
		}
	}
	return ""
}

func notesOf(p *Policy) string {
	var texts []string
	for _, note := range p.Notes() {
		texts = append(texts, note.Text)
	}
	return strings.Join(texts, "\n")
}

func TestLocks(t *testing.T) {
	const (
		scan    = "locked: [ready.ci.must_run]\nready: {ci: {must_run: [scan]}}"
		flaky   = "locked: [ready.ci]\nready: {ci: {allow_flaky: [e2e]}}"
		custom  = "locked: [check.custom]\ncheck: {custom: [{id: small, require: additions < 9}]}"
		ignore  = "locked: [review.ignore_paths]"
		shadow  = "locked: [shadow]"
		signals = "locked: [ready.signals]"
	)
	for name, test := range map[string]struct{ organisation, own, key, want, note string }{
		"a value":              {shadow, "shadow: true", "shadow", "false", ".pullgate.yml:1: shadow is ignored: it is locked by " + orgName + ":1"},
		"the same value":       {shadow, "shadow: no", "shadow", "false", ""},
		"another key":          {shadow, "ready: {strict: true}", "ready.strict", "true", ""},
		"a section":            {"locked: Ready", "ready: {age: {days: 1}}", "ready.age.days", "7", "ready.age.days is ignored: ready is locked by"},
		"a key with its start": {"locked: [review.labels.fixed]", "review: {labels: {fixing: a}}", "review.labels.fixing", `"a"`, ""},
		"other spellings":      {"locked: [ready.CI.allowFlaky]", "READY: {ci: {allow-flaky: a}}", "ready.ci.allow_flaky", "[]", "ready.ci.allow_flaky is ignored"},
		"an empty parent":      {scan, "ready:\n  ci: ~", "ready.ci.must_run", `["scan"]`, ""},
		"an alias":             {shadow, "ready: {strict: &on true}\n<<: {shadow: *on}", "shadow", "false", "shadow is ignored"},
		"a preset":             {"locked: [review.decide]", "extends: governance", "review.decide", "false", "preset governance: review.decide is ignored"},
		"its own locked":       {shadow, "locked: []\nshadow: true", "shadow", "false", "locked has no effect in a repository's own file"},

		"requirements grow":              {scan, "ready: {ci: {must_run: [docs]}}", "ready.ci.must_run", `["scan","docs"]`, ""},
		"and are not repeated":           {scan, "ready: {ci: {must_run: [docs, scan]}}", "ready.ci.must_run", `["scan","docs"]`, ""},
		"and are not emptied":            {scan, "ready: {ci: {must_run: []}}", "ready.ci.must_run", `["scan"]`, "ready.ci.must_run cannot be emptied"},
		"a new custom rule":              {custom, "check: {custom: [{id: b, require: draft}]}", "check.custom[1].id", `"b"`, ""},
		"a rewritten one":                {custom, "check: {custom: [{id: small, require: 'true'}]}", "check.custom[0].require", `"additions \u003c 9"`, "its items cannot be changed"},
		"exemptions stay":                {flaky, "ready: {ci: {allow_flaky: [e2e, unit]}}", "ready.ci.allow_flaky", `["e2e"]`, "ready.ci is locked by"},
		"so does what may be overridden": {"locked: [override]\noverride: {signals: [size]}", "override: {signals: ['*']}", "override.signals", `["size"]`, "override is locked by"},
		"a new entry":                    {signals, "ready: {signals: {size: off}}", "ready.signals.size", "", "ready.signals.size is ignored"},
		"an entry's default":             {signals, "ready: {signals: {size: on}}", "ready.signals.size", "", ""},
		"an empty entry":                 {"locked: [bots]", "bots: {owl: }", "bots.owl.title", "", ""},
		"an entry in brackets":           {"locked: ['triage.internal_bots.A[bot]']", "triage: {internal_bots: {'a[bot]': {linear_team: x}}}", "triage.internal_bots.a[bot].linear_team", "", "is ignored"},
		"a threshold's partner":          {"locked: [ready.behind.fail]", "ready: {behind: {warn: 900}}", "ready.behind.warn", "200", "ready.behind.warn stops at 200"},

		"the signal is not turned off":  {scan, "ready: {signals: {ci: off}}", "ready.signals.ci", "", "it would undo ready.ci.must_run, which is locked by"},
		"but another is":                {scan, "ready: {signals: {age: off}}", "ready.signals.age", `"off"`, ""},
		"check is not turned off":       {custom, "check: {enabled: false}", "check.enabled", "true", "it would undo check.custom"},
		"nor made lenient":              {custom, "check: {enforcement_level: lenient}", "check.enforcement_level", `"standard"`, "it would undo check.custom"},
		"but it is made strict":         {custom, "check: {enforcement_level: strict}", "check.enforcement_level", `"strict"`, ""},
		"nor taken out of the gate":     {custom + "\nready: {check: true}", "ready: {check: false}", "ready.check", "true", "it would undo check.custom"},
		"a verdict is not skipped":      {"locked: [check.verdict]", "check: {skip: [verdict]}", "check.skip", "[]", "it would undo check.verdict"},
		"files are not called non-code": {ignore, "review: {non_code: ['**']}", "review.non_code", "[]", "it would undo review.ignore_paths"},
		"nor generated":                 {ignore, "files: {generated: ['**']}", "files.generated", "[]", "it would undo review.ignore_paths"},
		"an expected bot stays":         {"locked: [bots.cubic.expected]", "ready: {signals: {'bot:cubic': warn}}", "ready.signals.bot:cubic", "", "it would undo bots.cubic.expected"},
		"a scanner's signal stays":      {"locked: [bots.snyk]", "ready: {signals: {security: off}}", "ready.signals.security", "", "it would undo bots.snyk"},
		"unless the bot is none":        {"locked: [bots.cubic]", "ready: {signals: {security: off}}", "ready.signals.security", `"off"`, ""},
		"shadow mode is pointed out":    {scan, "shadow: true", "shadow", "true", "add shadow to that list"},

		"an unlocked list": {"ready: {ci: {must_run: [scan, docs]}}", "ready: {ci: {must_run: [docs]}}", "ready.ci.must_run", `["docs"]`,
			`.pullgate.yml:1: ready.ci.must_run replaces the list in ` + orgName + `, and so drops "scan":`},
		"one that loses nothing": {"ready: {ci: {must_run: [scan]}}", "ready: {ci: {must_run: [docs, scan]}}", "ready.ci.must_run", `["docs","scan"]`, ""},
		"a list of the defaults": {"extends: ghe", "extends: n8n\nidentities: [me]", "identities", `["me"]`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			policy := mustLoad(t, governed(test.organisation, test.own))
			same(t, test.want, valueOf(policy, test.key))
			if notes := notesOf(policy); !strings.Contains(notes, test.note) || test.note == "" && notes != "" {
				t.Errorf("the notes are %q, want %q", notes, test.note)
			}
		})
	}
}

func TestTheServersLocksBindTheOrganisationToo(t *testing.T) {
	sources := governed("shadow: true\nlocked: [shadow, ready.ci.must_run]\nready: {ci: {must_run: [b]}}", "ready: {ci: {must_run: [c]}}")
	sources.Defaults = &File{Name: "server.yml", Text: "locked: [shadow, ready.ci]\nready: {ci: {must_run: [a]}}"}
	policy := mustLoad(t, sources)
	same(t, []string{"a", "b", "c"}, policy.Ready.CI.MustRun)
	same(t, orgName+":1: shadow is ignored: it is locked by server.yml:1", notesOf(policy))
	same(t, []bool{true, true, false, false}, []bool{policy.Locked("shadow"), policy.Locked("ready.ci.allow_flaky"), policy.Locked("ready"), policy.Locked("ready.check")})
}

func TestOnlyATrialLetsTheConfigurationChangeALockedValue(t *testing.T) {
	sources := governed("locked: [shadow]", "shadow: true")
	sources.Trial = true
	same(t, false, mustLoad(t, sources).Shadow)
	sources.Config = &File{Name: "mine.yml", Text: "shadow: true"}
	if policy := mustLoad(t, sources); !policy.Shadow || !strings.Contains(notesOf(policy), "mine.yml:1: shadow is changed for this trial only") {
		t.Errorf("shadow is %t, with the notes %q", policy.Shadow, notesOf(policy))
	}
	sources.Trial = false
	same(t, false, mustLoad(t, sources).Shadow)
}

func TestAFlagCannotLoosenWhatIsLocked(t *testing.T) {
	policy := mustLoad(t, governed("locked: [check.custom]", ""))
	same(t, "", policy.Refusal("check.enforcement_level", Standard, Strict))
	same(t, "check.enforcement_level stays standard: it would undo check.custom, which is locked by "+orgName+":1", policy.Refusal("check.enforcement_level", Standard, Lenient))
}

func TestOnlyNewAttemptsAreHeldAgainstAChange(t *testing.T) {
	load := func(own string) *Policy { return mustLoad(t, governed("locked: [shadow, ready]", own)) }
	attempts := load("# A line more.\nshadow: true\nready: {age: {days: 2}}").AttemptsSince(load("shadow: true\nready: {age: {days: 1}}"))
	if len(attempts) != 1 || attempts[0].Key != "ready.age.days" {
		t.Errorf("the new attempts are %v", attempts)
	}
}

func TestALockThatNamesNothingIsAnError(t *testing.T) {
	for locked, want := range map[string]string{
		"[shaddow]":            `unknown key "shaddow" in locked: did you mean "shadow"?`,
		"[must_run]":           `did you mean "ready.ci.must_run"?`,
		"[ready.behin]":        `did you mean "ready.behind"?`,
		"[shadow.mode]":        "shadow is not a section",
		"[ready.signals.sise]": `unknown signal "sise" in locked: did you mean "size"?`,
		"[bots.*]":             "write bots to lock the whole section",
		"[extends]":            `unknown key "extends" in locked`,
		"{shadow: true}":       "locked must be a list",
	} {
		if _, err := Load(governed("locked: "+locked, "")); err == nil || !strings.HasPrefix(err.Error(), orgName+":1: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", locked, err, want)
		}
	}
}

// A writer makes up policies from the Go types, so that a new key is covered as soon as it exists.
type writer struct {
	*rand.Rand
	// keys are the dotted keys and sections that it has written.
	keys []string
}

func pick[T any](w *writer, from ...T) T { return from[w.IntN(len(from))] }

// value returns YAML in flow style, which loads unless two values contradict each other.
func (w *writer) value(of reflect.Type, at slot) string {
	if at.path != "" && !at.inList {
		w.keys = append(w.keys, at.path)
	}
	var parts []string
	switch of.Kind() {
	case reflect.Struct:
		if of == reflect.TypeFor[Custom]() {
			return fmt.Sprintf("{id: %s%c, require: %s}", pick(w, "a", "b"), at.path[len(at.path)-2], pick(w, "draft", "fork"))
		}
		keys, fields := keysOf(of)
		for i, field := range fields {
			if w.IntN(2) == 0 {
				spelling := pick(w, keys[i], strings.ToUpper(keys[i]), strings.ReplaceAll(keys[i], "_", "-"))
				parts = append(parts, spelling+": "+w.value(field.Type, at.child(keys[i], field.Tag)))
			}
		}
		return w.section(parts, at)
	case reflect.Map:
		name := pick(w, "cubic", "coderabbit")
		if at.path == "ready.signals" {
			name = pick(w, "ci", "size", "check")
		}
		return w.section([]string{name + ": " + w.value(of.Elem(), at.child(name, at.tag))}, at)
	case reflect.Slice:
		for i := range w.IntN(3) {
			parts = append(parts, w.value(of.Elem(), at.item(i)))
		}
		return "[" + strings.Join(parts[:min(len(parts), 1+w.IntN(2))], ", ") + "]"
	case reflect.Bool:
		return pick(w, "true", "off")
	case reflect.Int:
		if strings.Contains(at.path, "large") || strings.HasSuffix(at.path, "fail") {
			return fmt.Sprint(500 + w.IntN(9))
		}
		return fmt.Sprint(1 + w.IntN(9))
	}
	if enum, ok := reflect.Zero(of).Interface().(enumeration); ok {
		return `"` + pick(w, enum.Choices()...) + `"`
	}
	switch {
	case at.tag.Get("format") == "period":
		return pick(w, "2d", "36h")
	case at.tag.Get("format") == "zone":
		return pick(w, "UTC", "Asia/Tokyo")
	case within(at.path, "override.by"):
		return pick(w, byAdmins, byWriters)
	}
	return pick(w, "cubic", "coderabbit")
}

// section writes a mapping plainly, through a merge key, or as nothing.
func (w *writer) section(parts []string, at slot) string {
	switch text := "{" + strings.Join(parts, ", ") + "}"; {
	case w.IntN(5) == 0:
		return "{<<: " + text + "}"
	case w.IntN(12) == 0 && at.path != "" && !at.inList:
		return "null"
	default:
		return text
	}
}

// policy writes a file with some lines of its own.
func (w *writer) policy(lines ...string) string {
	return strings.Join(append(lines, "<<: "+w.value(reflect.TypeFor[Policy](), slot{})), "\n")
}

func TestNoLaterLayerChangesALockedValue(t *testing.T) {
	t.Parallel()
	const runs = 120
	var loaded, attempts int
	for seed := range uint64(runs) {
		w := &writer{Rand: rand.New(rand.NewPCG(seed, 0))}
		locking := w.policy()
		w.policy() // Keys that the file leaves at their defaults are locked too.
		locking = fmt.Sprintf("locked: [%s, %s, %s, %s]\n%s", pick(w, w.keys...), pick(w, w.keys...), pick(w, w.keys...), pick(w, "shadow", "ready", "check", "review", "files"), locking)
		alone := Sources{Organisation: &File{Name: orgName, Text: locking}}
		layered := alone
		if seed%2 == 1 {
			alone = Sources{Defaults: &File{Name: "server.yml", Text: locking}}
			layered = Sources{Defaults: alone.Defaults, Organisation: &File{Name: orgName, Text: w.policy()}}
		}
		own := w.policy("locked: "+pick(w, "[]", "[shadow]"), "extends: "+pick(w, "[n8n, 'a/b:c.yml']", "['a/b:c.yml', governance]", "[]"))
		layered.Presets = pick(w, nil, []string{"ghe"}, []string{"governance", "n8n"})
		layered.Shared = map[string]string{"a/b:c.yml": w.policy("locked: " + pick(w, "[]", "[ready]", "[check]"))}
		layered.Files = map[string]string{
			flakyPath: "unit\n", ".gitattributes": "* linguist-generated\n", PersonalPath: "---\nenabled: false\nenforcement_level: lenient\n---\n",
			".eagerworks/pr-review.json": `{"baseBranch": "x", "review": {"ignorePaths": ["**"], "maxRounds": 99}}`,
		}
		if w.IntN(2) == 0 {
			layered.Config = &File{Name: "mine.yml", Text: own}
		} else {
			layered.Files[pick(w, ConfigPaths()...)] = own
		}
		before, beforeErr := Load(alone)
		after, afterErr := Load(layered)
		if beforeErr != nil || afterErr != nil {
			t.Logf("seed %d does not load, and so passes nothing: %v", seed, cmp.Or(beforeErr, afterErr))
			continue
		}
		loaded, attempts = loaded+1, attempts+len(after.AttemptsSince(before))
		if key := changedUnderLock(before, reflect.ValueOf(*before), reflect.ValueOf(*after), slot{}); key != "" {
			t.Fatalf("seed %d: %s went from %s to %s, under:\n%s", seed, key, valueOf(before, key), valueOf(after, key), locking)
		}
	}
	if loaded < runs*3/4 || attempts < loaded {
		t.Errorf("of %d policies only %d loaded, with %d attempts: the test shows too little", runs, loaded, attempts)
	}
}

// changedUnderLock returns a locked key whose value differs, or "". A list of requirements may have grown.
func changedUnderLock(locks *Policy, before, after reflect.Value, at slot) string {
	var changed []string
	switch before.Kind() {
	case reflect.Struct:
		keys, fields := keysOf(before.Type())
		for i, field := range fields {
			changed = append(changed, changedUnderLock(locks, before.FieldByIndex(field.Index), after.FieldByIndex(field.Index), at.child(keys[i], field.Tag)))
		}
	case reflect.Map:
		entry := func(of, key reflect.Value) reflect.Value {
			if value := of.MapIndex(key); value.IsValid() {
				return value
			}
			return reflect.Zero(of.Type().Elem())
		}
		for _, key := range slices.Concat(before.MapKeys(), after.MapKeys()) {
			changed = append(changed, changedUnderLock(locks, entry(before, key), entry(after, key), at.child(key.String(), "")))
		}
	default:
		if at.tag.Get("list") == "requirements" {
			after = after.Slice(0, min(after.Len(), before.Len()))
		}
		was, _ := json.Marshal(before.Interface())
		is, _ := json.Marshal(after.Interface())
		if locks.Locked(at.path) && strings.Replace(string(was), "null", "[]", 1) != strings.Replace(string(is), "null", "[]", 1) {
			return at.path
		}
	}
	return slices.Max(append(changed, ""))
}
