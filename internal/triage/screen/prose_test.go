package screen_test

import (
	"testing"

	"pullgate/internal/triage/screen"
)

func TestGrammarIsScreenedInProseButNotInStrings(t *testing.T) {
	for _, text := range []string{
		"Expand «and→the» rules", "An item «it→that» fits", "Read «form→from» disk", "See «weather→whether» it fits",
		"Try «ot→to» send", "One «fo→of» many",
		"We need «→to »send", "It must «→be »sent", "This «→is »the cart", "Send «it →»the cart",
		"It is «call→called» once", "Send by «use→using» mail", "It can «called→call» us", "All these «file→files» fit", "Send each «files→file» once",
		"Done. «the→The» cart fits", "Runs on «maxOS→macOS» too", "Hosted on «Github→GitHub» now",
		"It fits«,→;» send it", "Send these«→:» carts", "Send these«.→»: carts",
	} {
		expect(t, screen.TypoOnly, "a.go // "+text+"\n", "a.java /**\n * @return Cart "+text+"\n */\n", "a.md "+text+"\n")
		expect(t, "", "a.go panic(\""+text+"\")\n")
	}
}

func TestAFactInProseIsNeverScreened(t *testing.T) {
	for _, text := range []string{
		"Copy «to→from» disk", "Sent «via→from» the proxy", "Read «and→or» write", "Call «before→after» use", "Send «a→no» cart",
		"Send «the→all» carts", "Turn it «on→off» now", "It «is→was» sent", "It «may→must» fit", "It is «no→on» time", "Count «hits→this» once",
		"It is «→not »sent", "Send «→only »carts", "Wait «→up »to five", "From 1 «→to »5",
		"It is «enable→disabled» now", "Send the «file→files» once", "Use both «http→https» links",
		"Press «q→Q» to quit", "Runs on «tvOS→macOS» too", "Hosted on «GitLab→GitHub» now", "Uses «OpenAI→OpenAPI» here", "Uses «MSSQL→MySQL» here",
		"Use `a«,→;» b` here", "Use a«.→:»b here", "Use «$state→state» here", "Find the «plane→planet» now",
	} {
		expect(t, "", "a.go // "+text+"\n", "a.md "+text+"\n")
	}
	expect(t, "",
		"a.go // «total→Total» adds up.\nfunc Total() {}\n",
		"a.go // Reads each «items→item» once.\nvar items, item int\n",
		"a.go // «deprecated→Deprecated»: use another.\n",
		"a_test.go // Output«→:» done\n",
		"a.rst Run this:«→:»\n",
	)
}

func TestOnlyTheDescriptionOfATagIsScreened(t *testing.T) {
	expect(t, screen.TypoOnly,
		"a.c /** «\\return→\\returns» the total. */\n",
		"a.c /** \\param cart «teh→the» cart. */\n",
		"a.c /** @param[in] cart «teh→the» cart. */\n",
		"a.php <?php\n// Keep it for some «$seconds→seconds».\n",
	)
	expect(t, "",
		"a.c /** \\param «adress→address» the place. */\n",
		"a.c /** @param[in] «adress→address» the place. */\n",
		"a.c /** «\\return→\\throws» an error. */\n",
		"a.php <?php\n/** «@returns→@return» int */\n",
		"a.php <?php\n/** @param int «$seconds→seconds» */\n",
		"a.php <?php\n// Keep it for some «$seconds→minutes».\n",
	)
}
