package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	markerPrefix  = "<!-- pullgate:"
	markerSuffix  = " -->"
	markerVersion = "v1"
	// MaxBody is the most characters that GitHub takes in a body. Bodies are kept
	// to as many bytes, which is safe however they are counted.
	MaxBody = 65536
	cutNote = "\n\n_Cut short here to fit the limit on a comment._"
)

// ReplyJob is the job in the marker of an answer to a reply in one of our threads.
const ReplyJob = "reply"

// A Marker is the hidden last line by which pullgate knows what it has said:
//
//	<!-- pullgate:JOB v1 {"key":"…","digest":"…","data":{…}} -->
//
// Markers are a stored format. Within a version, fields are only ever added.
type Marker struct {
	Job string `json:"-"`
	// Key tells one job's comments in one place apart.
	Key string `json:"key,omitempty"`
	// Digest stands for the words and the data. [WithMarker] sets it.
	Digest string `json:"digest"`
	// Data is what the job has to remember.
	Data json.RawMessage `json:"data,omitempty"`
}

// WithState returns the marker with a job's state in it.
func (m Marker) WithState(state any) Marker {
	data, err := json.Marshal(state)
	if err != nil {
		panic(fmt.Sprintf("the state of %s cannot be stored: %v", m.Job, err))
	}
	m.Data = data
	return m
}

// ReadState reads back what [Marker.WithState] stored, and reports whether it could.
func (m Marker) ReadState(state any) bool { return json.Unmarshal(m.Data, state) == nil }

// WithMarker returns a body that holds the words, cut to fit, and ends with the marker.
func WithMarker(words string, marker Marker) string {
	words = strings.TrimSpace(words)
	marker.Digest = Digest(words, string(marker.Data))
	// JSON escapes ">", so no data can end the HTML comment.
	fields, _ := json.Marshal(marker)
	line := "\n\n" + markerPrefix + marker.Job + " " + markerVersion + " " + string(fields) + markerSuffix
	return fit(words, MaxBody-len(line)) + line
}

func fit(words string, room int) string {
	if len(words) <= room {
		return words
	}
	const closeFence = "\n```"
	end := max(room-len(cutNote)-len(closeFence), 0)
	for end > 0 && !utf8.RuneStart(words[end]) {
		end--
	}
	words = words[:end]
	if line := strings.LastIndexByte(words, '\n'); line > end/2 {
		words = words[:line]
	}
	if strings.Count(words, "\n```")%2 == 1 {
		words += closeFence
	}
	return words + cutNote
}

// Digest returns a short fingerprint of some texts.
func Digest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// MarkerIn returns the marker that ends a body, whoever wrote it. One anywhere
// else, as in a quotation, is none. Of a later version only the job is known.
func MarkerIn(body string) (Marker, bool) {
	_, last := splitLastLine(body)
	inner, ok := strings.CutPrefix(last, markerPrefix)
	inner, closed := strings.CutSuffix(inner, markerSuffix)
	parts := strings.SplitN(inner, " ", 3)
	if !ok || !closed || len(parts) != 3 {
		return Marker{}, false
	}
	marker := Marker{Job: parts[0]}
	if parts[1] == markerVersion && json.Unmarshal([]byte(parts[2]), &marker) != nil {
		return Marker{}, false
	}
	return marker, true
}

// Intact reports whether a body has a marker whose digest still fits its words
// and data. That shows a careless edit. It is no signature, since anyone can compute a digest.
func Intact(body string) bool {
	marker, marked := MarkerIn(body)
	words := Visible(body)
	// The digest of a body that was cut to fit covers the words before the cut, which are gone.
	wasCut := len(body) > MaxBody/4 && strings.HasSuffix(words, cutNote)
	return marked && (wasCut || marker.Digest == Digest(words, string(marker.Data)))
}

// Visible returns a body without its marker.
func Visible(body string) string {
	if _, marked := MarkerIn(body); marked {
		body, _ = splitLastLine(body)
	}
	return strings.TrimSpace(body)
}

func splitLastLine(body string) (before, last string) {
	body = strings.TrimRight(body, " \t\r\n")
	cut := strings.LastIndexByte(body, '\n') + 1
	return body[:cut], body[cut:]
}
