package bots

import (
	"slices"
	"strings"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
)

// AuthorOf names the bot that wrote a comment.
func AuthorOf(comment pr.Comment, known map[string]policy.Bot) (name string, ok bool) {
	byHeading := func(bot policy.Bot) bool {
		return isBotIn(comment.Author, bot.SharedLogins) && read(comment.Body).startsWith(bot.Headings)
	}
	return find(known, byHeading, func(bot policy.Bot) bool { return ownsAccount(bot, comment.Author) })
}

// OwnerOf names the bot that a check belongs to: by the App or account that
// created it, or else by its name.
func OwnerOf(check pr.Check, known map[string]policy.Bot) (name string, ok bool) {
	creator := pr.Actor{Login: check.App.Slug, Bot: true}
	if check.Status {
		creator = check.Creator
	}
	// A bot that comments as Actions does not own every workflow's checks.
	byAccount := func(bot policy.Bot) bool {
		return !(pr.App{Slug: creator.Login}).IsActions() && ownsAccount(bot, creator)
	}
	return find(known, byAccount, func(bot policy.Bot) bool {
		return slices.ContainsFunc(bot.Checks, func(pattern string) bool { return matchesName(pattern, check.Name) })
	})
}

// find tries each test in turn, and returns the first bot by name that passes it. It tries the
// locked bots before all others, so that a later layer cannot give their words to another bot.
func find(known map[string]policy.Bot, tests ...func(policy.Bot) bool) (first string, found bool) {
	for _, locked := range []bool{true, false} {
		for _, passes := range tests {
			for name, bot := range known {
				if bot.Locked() == locked && (!found || name < first) && passes(bot) {
					first, found = name, true
				}
			}
			if found {
				return first, true
			}
		}
	}
	return "", false
}

func ownsAccount(bot policy.Bot, account pr.Actor) bool {
	return isBotIn(account, bot.Logins) || account.In(bot.MachineUsers)
}

func isBotIn(account pr.Actor, logins []string) bool {
	return slices.ContainsFunc(logins, func(login string) bool {
		return account.Is(pr.Actor{Login: pr.ParseActor(login).Login, Bot: true})
	})
}

// unedited reports whether a bot's comment is still in its own words.
func unedited(comment pr.Comment, bot policy.Bot) bool {
	if comment.Editor.Login == "" {
		return true
	}
	return comment.Editor.Is(comment.Author) || ownsAccount(bot, comment.Editor)
}

// matchesName ignores letter case, and lets "*" stand for any text.
func matchesName(pattern, name string) bool {
	prefix, pattern, wild := strings.Cut(strings.ToLower(pattern), "*")
	rest, ok := strings.CutPrefix(strings.ToLower(name), prefix)
	if !wild {
		return ok && rest == ""
	}
	for ok {
		var part string
		if part, pattern, wild = strings.Cut(pattern, "*"); !wild {
			return strings.HasSuffix(rest, part)
		}
		_, rest, ok = strings.Cut(rest, part)
	}
	return false
}
