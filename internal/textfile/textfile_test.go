package textfile_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pullgate/internal/textfile"
)

func asUTF16(text string, order binary.AppendByteOrder) []byte {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	encodings := map[string]func(string) []byte{
		"UTF-8":    func(text string) []byte { return []byte(text) },
		"UTF-16LE": func(text string) []byte { return asUTF16(text, binary.LittleEndian) },
		"UTF-16BE": func(text string) []byte { return asUTF16(text, binary.BigEndian) },
	}
	for _, want := range []string{"", "a", "e2e\n\nlint\n", "# 一つ目のテスト 🚀\nnaïve: \uFFFD\n"} {
		for name, encode := range encodings {
			for _, mark := range []string{"", "\uFEFF"} {
				for _, end := range []string{"\n", "\r\n", "\r"} {
					saved := mark + strings.ReplaceAll(want, "\n", end)
					if got, err := textfile.Decode(encode(saved)); got != want || err != nil {
						t.Errorf("%q in %s: got %q, %v", saved, name, got, err)
					}
				}
			}
		}
	}
}

func TestWhatIsNotTextIsRefused(t *testing.T) {
	for data, want := range map[string]string{
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR": "not text: line 3 has a NUL byte",
		"\x00\x00\x00\x00":                    "not text",
		"name: a long value\x00\n":            "not text: line 1",
		"one\r\ncaf\xe9\r\n":                  "line 2 is not valid UTF-8",
		"\xff\xfea\x00\n\x00b":                "line 2 is not valid UTF-16",
		"\xff\xfe\x00\xd8a\x00":               "line 1 is not valid UTF-16",
		"\xff\xfe\x00\x00a\x00\x00\x00":       "UTF-32",
	} {
		if _, err := textfile.Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xef\xbb\xbfa\r\nb"))
	f.Add([]byte("\xff\xfea\x00\r\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := textfile.Decode(data)
		if err != nil {
			return
		}
		if again, err := textfile.Decode([]byte(text)); again != text || err != nil || !utf8.ValidString(text) {
			t.Errorf("decoded %q, then %q, %v", text, again, err)
		}
	})
}
