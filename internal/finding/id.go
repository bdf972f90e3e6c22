package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
)

// The lengths of an id's parts.
const (
	codeDigits    = 8
	lensDigits    = 2
	siteDigits    = 4
	wordingDigits = 3
)

// An id is written as its parts in a row. Most have only the first two, in
// which neither line numbers, white space nor wording have a share. The parts
// differ in length, so that the id's length says which are there.
type id struct {
	// code stands for the path and the whole of the quoted lines.
	code, lens string
	// site is there when the file has the same lines elsewhere.
	site string
	// wording is there when one lens found several defects in the same lines.
	wording string
}

func newID(path string, removed bool, code string, lens Lens, site string) id {
	return id{code: digest(codeDigits, path, strconv.FormatBool(removed), code), lens: digest(lensDigits, string(lens)), site: site}
}

func (i id) String() string { return i.code + i.lens + i.site + i.wording }

func parseID(text string) id {
	const stem = codeDigits + lensDigits
	if len(text) < stem {
		return id{code: text}
	}
	parsed := id{code: text[:codeDigits], lens: text[codeDigits:stem], wording: text[stem:]}
	if len(parsed.wording) >= siteDigits {
		parsed.site, parsed.wording = parsed.wording[:siteDigits], parsed.wording[siteDigits:]
	}
	return parsed
}

func digest(digits int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])[:digits]
}
