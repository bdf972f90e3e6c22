// Package textfile turns the files that people save into the text that the
// rest of the program reads: UTF-8 with LF line ends and no byte order mark.
//
// Editors and shells, above all on Windows, add marks, write UTF-16 and end
// lines in other ways. Undoing that here keeps it out of every parser.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// Decode reads UTF-8, or UTF-16 of either byte order, with or without a byte
// order mark, and ends each line with LF. It refuses anything else instead of
// guessing. The error does not name the file: the caller does.
func Decode(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("\xFF\xFE\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xFE\xFF")) {
		return "", errors.New("the file is UTF-32: save it as UTF-8")
	}
	if order := utf16Order(data); order != nil {
		var err error
		if data, err = fromUTF16(data, order); err != nil {
			return "", err
		}
	}
	text := withLF(strings.TrimLeft(string(data), byteOrderMark))
	if offset := strings.IndexByte(text, 0); offset >= 0 {
		return "", fmt.Errorf("the file is not text: line %d has a NUL byte", LineAt(text, offset))
	}
	if !utf8.ValidString(text) {
		return "", fmt.Errorf("line %d is not valid UTF-8: save the file as UTF-8", LineAt(text, firstInvalid(text)))
	}
	return text, nil
}

// utf16Order returns the byte order of UTF-16 text, and nil for other data.
// Without a mark, the zero halves of ASCII characters give it away: they are
// frequent, and nearly all on one side.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		return binary.BigEndian
	case bytes.IndexByte(data, 0) < 0:
		return nil
	}
	var zeros [2]int
	for offset, octet := range data {
		if octet == 0 {
			zeros[offset%2]++
		}
	}
	most, fewest := max(zeros[0], zeros[1]), min(zeros[0], zeros[1])
	switch {
	case len(data)%2 != 0 || most*4 < len(data)/2 || fewest*4 > most:
		return nil
	case zeros[0] == most:
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	text := make([]byte, 0, len(data)/2)
	for len(data) > 0 {
		char, size := nextUTF16(data, order)
		if size == 0 {
			before := withLF(string(text))
			return nil, fmt.Errorf("line %d is not valid UTF-16: save the file as UTF-8", LineAt(before, len(before)))
		}
		text, data = utf8.AppendRune(text, char), data[size:]
	}
	return text, nil
}

// nextUTF16 returns the first character and its size, which is 0 if it is broken.
func nextUTF16(data []byte, order binary.ByteOrder) (char rune, size int) {
	if len(data) < 2 {
		return 0, 0
	}
	if char = rune(order.Uint16(data)); !utf16.IsSurrogate(char) {
		return char, 2
	}
	if len(data) >= 4 {
		if char = utf16.DecodeRune(char, rune(order.Uint16(data[2:]))); char != utf8.RuneError {
			return char, 4
		}
	}
	return 0, 0
}

func withLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func firstInvalid(text string) int {
	for offset, char := range text {
		if char == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)) {
			return offset
		}
	}
	return len(text)
}

// LineAt returns the number of the line that holds an offset.
func LineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// Unquote takes off a pair of quotes that stands around the whole of a value.
func Unquote(value string) string {
	for _, mark := range []string{`"`, "'"} {
		if len(value) > 2 && strings.Count(value, mark) == 2 && strings.HasPrefix(value, mark) && strings.HasSuffix(value, mark) {
			return value[1 : len(value)-1]
		}
	}
	return value
}
