package screen_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pullgate/internal/triage/screen"
)

// expect screens each case, which is a path, a space and the marked text.
func expect(t *testing.T, want screen.Reason, cases ...string) {
	t.Helper()
	for _, test := range cases {
		path, marked, _ := strings.Cut(test, " ")
		if got := screen.Screen(edited(path, marked), everything); got.Reason != want {
			t.Errorf("%q: got %+v, want %q", test, got, want)
		}
	}
}

func TestSpellingIsScreened(t *testing.T) {
	expect(t, screen.TypoOnly,
		"a.ts // «Recieve→Receive» the cart.\nexport const max = 1;\n",
		"a.ts /**\n * @param {Cart} cart «teh→the» cart\n */\n",
		"a.ts const a = `${b ? `'` : c}`, d = /[\"/]/; // «a→an» item\n",
		"a.ts throw new Error('Could not «recieve→receive» the cart');\n",
		"a.ts console.log(`Cannot «recieve→receive» ${cart.id}`);\n",
		"a.ts const field = { displayName: 'Postal «Adress→Address»', name: 'address' };\n",
		"a.tsx // «Recieve→Receive» it.\nconst a = <p>Hello</p>;\n",
		"a.go return fmt.Errorf(\"%s doesn't «exists→exist»\\n\", name)\n",
		"a.go // «Recieve→Receive» it in nanoseconds.\n",
		"a.go // Sum the «the →»items.\n",
		"a.go const flagHelp = `Prints to the «consle→console».`\n",
		"a.ts const options = [{ name: 'Pull «Pequest→Request»', value: 'pull' }];\n",
		"a.go // Show «them essage→the message».\n",
		"a.py def total():\n    \"\"\"«Retrun→Return» the total.\"\"\"\n    return f\"{a['b']}\"\n",
		"a.py raise ValueError(f'No such «adress→address»: {name}')\n",
		"a.c #include <a.h>\n/* «Recieve→Receive» it. */\nchar quote = '\"';\n",
		"a.rs fn a<'b>() { panic!(\"cannot «recieve→receive» it\"); }\n",
		"a.java class A { /* «Recieve→Receive» it. */ }\n",
		"a.kt val a = \"${b[\"c\"]}\" // «Recieve→Receive» it.\n",
		"a.cs var a = @\"c:\\\"; // «Recieve→Receive» it.\n",
		"a.php <?php\n# «Recieve→Receive» it.\n",
		"bin/run #!/bin/sh\n# «Recieve→Receive» it.\necho \"$#\"\n",
		"vite.config.ts // «Recieve→Receive» it.\n",
		"a.hlsl // «Recieve→Receive» it.\n",
		"a.ps1 # «Recieve→Receive» it.\n",
		"README.md # Shop\n\nRun `shop` to [«recieve→receive»](docs/a.md) orders.\n",
		"README.md If it fails«→,» try again.\n",
		"README.md - Logs\n    - All\n    - The most «resent→recent»\n",
		"guide.rst We «recieve→receive» orders.\n",
	)
}

func TestLayoutAndAsidesAreLowValue(t *testing.T) {
	expect(t, screen.LowValue,
		"a.ts function a() {\n«  →\t»return b«→ »+«→ »c;«  →»\n}\n",
		"a.ts go(«→\n  »a,« →\n  »b«→\n»);\n",
		"a.ts «→// Adds up the cart.\n»export const max = 1;\n",
		"a.go //«→ »Sum the«\n//→» items.\nfunc a()«→ »{}\n",
		"a.py a«→ »=«→ »1\n«→\n»b = 2«  →»\n",
		"a.c if (a)« →\n»{ b(); }«\r→»\n",
		"a.sh if a; then\n«  →    »b\nfi\n",
		"README.md # Shop\n\n«→[![CI](https://img.shields.io/ci.svg)](https://ci.example)\n\n»Hello.\n",
		"README.md # Shop« →»\n\n«\n→»Hello.\n",
	)
}

func TestCodeIsNeverScreened(t *testing.T) {
	expect(t, "",
		"a.ts if (n «<→<=» max) go();\n",
		"a.ts if («→!»ready) go();\n",
		"a.ts cart.«recieve→receive»();\n",
		"a.ts // «Recieve→Receive» it.\nconst a = «b→c»;\n",
		"a.ts const a = «1→2»;\n",
		"a.ts «→// »go();\n",
		"a.ts «a();\nb();→b();\na();»\n",
		"a.ts const a = /* «recieve */ b /*→receive b» */ c;\n",
		"a.tsx const a = <a>//«recieve→receive» it</a>;\n",
	)
}

func TestStringsThatCodeReadsAreNeverScreened(t *testing.T) {
	expect(t, "",
		"a.ts if (message === 'Cannot «recieve→receive» it') go();\n",
		"a.ts console.log(message === 'Cannot «recieve→receive» it');\n",
		"a.ts console.log(labels['Postal «Adress→Address»']);\n",
		"a.ts console.log(translate('Postal «Adress→Address»'));\n",
		"a.ts if (isError('Cannot «recieve→receive» it')) go();\n",
		"a.ts const message = 'Cannot «recieve→receive» it';\n",
		"a.ts const a = { 'Postal «Adress→Address»': 1 };\n",
		"a.ts const a = { label: '«recieve→receive»' };\n",
		"a.ts const a = rows.find({ message: 'Cannot «recieve→receive» it' });\n",
		"a.ts const a = b ? message : 'Cannot «recieve→receive» it';\n",
		"a.ts switch (a) { case 'Cannot «recieve→receive»': go(); }\n",
		"a.ts throw new Error('Cannot «recieve→receive» it');\nif (e.message.includes('Cannot receive')) go();\n",
		"a.ts throw new Error('See https://shop.example/«recieve→receive» now');\n",
		"a.ts throw new Error(`Cannot use ${«recieve→receive»} now`);\n",
		"a.ts throw new Error('Set \"«recieve→receive»\" first');\n",
		"a.ts throw new Error('Pass --«recieve→receive» first');\n",
		"a.ts const a = `\n// «Recieve→Receive» it.\n`;\n",
		"a.go fmt.Printf(\"got «%s→%d» items\", n)\n",
		"a.go fmt.Printf(\"got the items«→\\n»\")\n",
		"a.go fmt.Fprintf(conn, \"«Recieve→Receive» it\")\n",
		"a.go db.Query(fmt.Sprintf(\"select «adress→address» from %s\", table))\n",
		"a.go type A struct { B int `json:\"«adress→address»\" x:\"y\"` }\n",
		"a.py query = \"\"\"\nselect «adress→address» from a\n\"\"\"\n",
		"a.py a = f\"{b[\"c« →  »d\"]}\"\n",
		"a.php <?php\n$a = <<<SQL\n# «Recieve→Receive» it\nSQL;\n",
		"a.sh cat <<END\n# «Recieve→Receive» it\nEND\n",
		"a.ps1 $a = @\"\n# «Recieve→Receive» it\n\"@\n",
		"a.cpp auto a = R\"x(\"\n// «Recieve→Receive» it\n\")x\";\n",
	)
}

func TestCommentsThatToolsReadAreNeverScreened(t *testing.T) {
	expect(t, "",
		"a.go //« →»go:build linux\n\npackage a\n",
		"a.go //go:build linux\n«→\n»package a\n",
		"a.go //go:embed «adress→address»\nvar a string\n",
		"a.go // int «recieve→receive» ;\nimport \"C\"\n",
		"a_test.go // Output:\n// «Recieve→Receive» it\n",
		"a.go a() // #nosec «recieve→receive»\n",
		"a.py a = 1  # type: «Adress→Address»\n",
		"a.py a = 1«→  # noqa because long»\n",
		"a.ts // eslint-disable no-«unecessary→unnecessary»-call\n",
		"a.ts // @ts-ignore\n«\n→»a();\n",
		"a.js /** @type {«Adress→Address»} */\n",
		"a.php <?php\n/**\n * @return «Adress→Address»\n */\n",
		"a.php <?php\n/*«→*» @Route(\"/\") */\n",
		"a.rs /// ```\n/// «recieve→receive» x\n/// ```\n",
		"a.sh #!« →»/bin/sh\n",
		"a.sh «\n→»#!/bin/sh\n",
	)
}

func TestAChangeOfMeaningIsNeverScreened(t *testing.T) {
	for pair := range strings.FieldsSeq(`true→false min→max now→not increment→decrement enabled→disabled include→exclude
		synchronous→asynchronous encode→decode cart→card header→reader second→seconds http→https supported→unsupported
		contact→contract sync→async uint→unit casual→causal eclipse→ellipse shipping→skipping server→served can→can't →not 10→100 getCount→getCounts`) {
		expect(t, "", "a.go // Some «"+pair+"» here.\n", "a.md Some «"+pair+"» here.\n", "a.go panic(\"some «"+pair+"» here\")\n")
	}
	expect(t, "",
		"a.md It is «a synchronous→asynchronous».\n",
		"a.md Run `«recieve→receive»`.\n",
		"a.md See [this](«recieve→receive»).\n",
		"a.md ```\n\nshop «recieve→receive»\n```\n",
		"a.md Run:\n\n    shop «recieve→receive»\n",
		"a.md Run:\n\n    - shop\n    - «recieve→receive»\n",
		"a.md - Run:\n\n      - «recieve→receive»\n",
		"a.md ---\nslug: «recieve→receive»\n---\n",
		"a.md ![CI](https://img.shields.io/«old→new».svg)\n",
		"a.md Hello.«→\n\nOrders ship daily.»\n",
	)
}

func TestMeaningfulSpaceIsNeverScreened(t *testing.T) {
	expect(t, "",
		"a.py if a:\n    b()\n«    →»c()\n",
		"a.py if a:\n«\t→    »b()\n",
		"a.py a = r« →»\"b\"\n",
		"a.ts return«\n→ »a;\n",
		"a.ts a = b«\n→ »++c;\n",
		"a.ts a = b -« →»-c;\n",
		"a.ts return« →»a;\n",
		"a.ts a = 'b« →  »c';\n",
		"a.ts console.log('b« →  »c');\n",
		"a.ts a = /b« →»+/;\n",
		"a.ts if (a) /b« →»+/.test(c);\n",
		"a.ts // Then«\n→ »go();\n",
		"a.tsx a = <p>Hello«→ »{name}</p>;\n",
		"a.go if a«\n→ »{\n}\n",
		"a.c #define A« →»(b) c\n",
		"a.cpp a(\"%\"«→ »PRId64);\n",
		"a.sh a« →»=b\n",
		"a.sh [ a«→ »]\n",
		"a.sh a \\« →»\nb\n",
		"a.sh a«\r→»\n",
		"a.php «\n→»<?php\n",
		"a.php <?php ?>«\n\n→»",
		"a.md #«→ »Shop\n",
		"a.md It is *new« →»*.\n",
		"a.md - a\n«→  »- b\n",
		"a.md a«→  »\nb\n",
	)
}

func TestSomeFilesAreNeverScreened(t *testing.T) {
	for path := range strings.FieldsSeq("a.yml a.json Makefile Dockerfile a.rb a.txt run testdata/a.sh vendor/a.sh") {
		expect(t, "", path+" # «Recieve→Receive» it.\n", path+" a:\n«  →\t»b\n")
	}
	expect(t, "",
		"vite.config.ts const ignored = [{ message: 'Cannot «recieve→receive» it' }];\n",
		".env # «Recieve→Receive» it.\n",
		"a.test.ts throw new Error('Cannot «recieve→receive» it');\n",
		"a.ts // «Recieve→Receive» it.\nconst a = 'open\n",
		"a.ts // «Recieve→Receive» it.\nconst a = `open\n",
	)
}

func TestNoChangeToCodeHidesBehindATypo(t *testing.T) {
	const code = "if(count<limit&&!done){total+=items[index].price*2;send('key',/a+/);}"
	rapid.Check(t, func(t *rapid.T) {
		at := rapid.IntRange(0, len(code)-1).Draw(t, "at")
		was := code[at : at+rapid.IntRange(0, 1).Draw(t, "removed")]
		now := rapid.StringMatching("[!-~]{0,2}").Filter(func(now string) bool { return now != was }).Draw(t, "now")
		path, marked := rapid.SampledFrom([]string{"a.ts", "a.go", "a.c", "a.cs", "a.rs"}).Draw(t, "path"), code[:at]+"«"+was+"→"+now+"»"+code[at+len(was):]
		if got := screen.Screen(edited(path, "// «Recieve→Receive» it.\n"+marked+"\n"), everything); got.Reason != "" {
			t.Fatalf("%s was screened: %+v", marked, got)
		}
	})
}

func BenchmarkTypoIn2000Lines(b *testing.B) {
	change := edited("a.ts", "// «Recieve→Receive» it.\n")
	rest := strings.Repeat("export const total = sum(items, 'price') / 2; // in cents\n", 2000)
	versions := change.Contents["a.ts"]
	change.Contents["a.ts"] = screen.Versions{Before: versions.Before + "\n" + rest, After: versions.After + "\n" + rest}
	for b.Loop() {
		if screen.Screen(change, everything).Reason != screen.TypoOnly {
			b.Fatal("not screened")
		}
	}
}
