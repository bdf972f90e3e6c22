package ledger

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"pullgate/internal/finding"
	"pullgate/internal/plan"
	"pullgate/internal/render"
)

// Job is the job in the markers of everything that a review posts.
const Job = "review"

// The keys of the markers that hold a [Record].
const (
	// ReportKey marks a review's report, in a review's body or in a comment.
	ReportKey = "report"
	// FindingKey marks the comment that opens a finding's thread.
	FindingKey = "finding"
	// MoreKey starts the key of a comment with findings that its report had no room for.
	MoreKey = "more"
	// EventKey marks a review that only carries the event of a report in a comment.
	EventKey = "event"
)

// A Record is the data of a marker. It is a stored format: fields are only ever added.
type Record struct {
	// Serial counts a pull request's reports, since times are too coarse to order them.
	Serial   int    `json:"serial,omitempty"`
	Head     string `json:"head,omitempty"`
	Base     string `json:"base,omitempty"`
	Complete bool   `json:"complete,omitempty"`
	Judged   bool   `json:"judged,omitempty"`
	// Event is the one that was sent, which is not always the one that was decided on.
	Event plan.Event `json:"event,omitempty"`
	// Outcome is a digest of what the report concluded, apart from its findings.
	Outcome string `json:"outcome,omitempty"`
	// Findings are those that the text above the marker shows in full.
	Findings Packed[[]finding.Finding] `json:"findings,omitempty"`
	// Dismissed are findings that a rewritten report no longer shows in full. Being listed
	// here dismisses nothing: each stands again once its dismissal is taken back.
	Dismissed Packed[[]finding.Finding] `json:"dismissed,omitempty"`
	// Blocking holds the ids of the blocking findings that are posted, here or elsewhere.
	Blocking Packed[[]string] `json:"blocking,omitempty"`
	// Omitted stands for the open findings that the report and its continuations had no room for.
	Omitted Omitted `json:"omitted,omitzero"`
	// Fixed holds the [Entry.Ref] of every finding that has been fixed so far.
	Fixed Packed[[]string] `json:"fixed,omitempty"`
	// Regraded holds the findings that have turned out worse than they were posted as.
	Regraded Packed[[]Grade] `json:"regraded,omitempty"`
	// Mentioned holds the ids of suggestions, and of findings that another bot raised first.
	Mentioned Packed[[]string] `json:"mentioned,omitempty"`
	// Files and Criteria are what a later review may build on. Only that review reads the criteria.
	Files    Packed[[]File]          `json:"files,omitempty"`
	Criteria Packed[json.RawMessage] `json:"criteria,omitempty"`
	// Outline is the model's part of the walkthrough.
	Outline Packed[finding.Outline] `json:"outline,omitempty"`
}

// Omitted counts findings that are open and not posted.
type Omitted struct {
	Blocking int `json:"blocking,omitempty"`
	Minor    int `json:"minor,omitempty"`
	// Digest is made from their ids.
	Digest string `json:"digest,omitempty"`
}

// Omit returns the record of findings that are not posted. Their order does not matter.
func Omit(findings []finding.Finding) Omitted {
	var omitted Omitted
	ids := make([]string, len(findings))
	for i, each := range findings {
		if ids[i] = each.ID; each.Severity.Blocking() {
			omitted.Blocking++
		} else {
			omitted.Minor++
		}
	}
	if slices.Sort(ids); len(ids) > 0 {
		omitted.Digest = plan.Digest(ids...)
	}
	return omitted
}

// A File is a file that was judged in full, and the ids of the findings in it.
type File struct {
	Path     string   `json:"path"`
	Digest   string   `json:"digest"`
	Findings []string `json:"findings,omitempty"`
}

// A Grade is the severity that an entry has now.
type Grade struct {
	Ref      string           `json:"ref"`
	Severity finding.Severity `json:"severity"`
}

// Marker returns a marker that holds the record.
func (r Record) Marker(key string) plan.Marker { return plan.Marker{Job: Job, Key: key}.WithState(r) }

// WithFindings returns the record with findings in it.
func (r Record) WithFindings(findings ...finding.Finding) Record {
	r.Findings = PackList(allStorable(findings))
	return r
}

// WithDismissed returns the record with as many dismissed findings as fit in a number of bytes.
func (r Record) WithDismissed(findings []finding.Finding, room int) Record {
	r.Dismissed = PackWithin(allStorable(findings), room)
	return r
}

func allStorable(findings []finding.Finding) []finding.Finding {
	stored := make([]finding.Finding, len(findings))
	for i, each := range findings {
		stored[i] = storable(each)
	}
	return stored
}

// MarkerSize returns the most bytes that a finding adds to a marker.
func MarkerSize(each finding.Finding) int {
	encoded, _ := json.Marshal(storable(each))
	return base64.RawStdEncoding.EncodedLen(len(encoded) + 1)
}

// storable shortens a finding for a marker. A shortened quotation still matches the file.
func storable(each finding.Finding) finding.Finding {
	const longest = 2000
	for _, text := range []*string{&each.Claim, &each.Failure, &each.Fix, &each.Unsettled} {
		*text = render.Shorten(*text, longest)
	}
	if len(each.Quote) > longest {
		each.Quote, each.Replacement = strings.ToValidUTF8(each.Quote[:longest], ""), nil
		if end := strings.LastIndexByte(each.Quote, '\n'); end > longest/2 {
			each.Quote = each.Quote[:end]
		}
	}
	if each.Replacement != nil && len(*each.Replacement) > longest {
		each.Replacement = nil
	}
	each.Earlier, each.URL = false, ""
	return each
}

// Packed is a value as JSON, deflated, in base64: small, and inert whatever it says.
type Packed[T any] string

// Pack packs a value that JSON can encode.
func Pack[T any](value T) Packed[T] {
	var packed bytes.Buffer
	deflater, _ := flate.NewWriter(&packed, flate.DefaultCompression) // The level is valid.
	if err := json.NewEncoder(deflater).Encode(value); err != nil {
		panic(fmt.Sprintf("%T cannot be stored: %v", value, err))
	}
	_ = deflater.Close() // Writing to a buffer cannot fail.
	return Packed[T](base64.RawStdEncoding.EncodeToString(packed.Bytes()))
}

// PackList packs a list, which takes no room if it is empty.
func PackList[T any](list []T) Packed[[]T] {
	if len(list) == 0 {
		return ""
	}
	return Pack(list)
}

// PackWithin packs as much of the start of a list as fits in a number of bytes.
func PackWithin[T any](list []T, room int) Packed[[]T] {
	packed := PackList(list)
	for len(packed) > room {
		list = list[:len(list)*room/len(packed)*9/10]
		packed = PackList(list)
	}
	return packed
}

// Unpack returns the value, or its zero if there is none or it is damaged.
func (p Packed[T]) Unpack() T {
	const mostBytes = 4 << 20
	var value, zero T
	if p == "" {
		return zero
	}
	inflater := flate.NewReader(base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(string(p))))
	if json.NewDecoder(io.LimitReader(inflater, mostBytes)).Decode(&value) != nil {
		return zero
	}
	return value
}
