package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"
)

// printable escapes the characters by which a tool's text could command a
// terminal. It uses JSON's escape, so JSON keeps its meaning.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func printLine(text string) error {
	_, err := fmt.Println(printable(text))
	return err
}

func printJSON[T any](value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return printLine(strings.TrimSuffix(text.String(), "\n"))
}

func isTerminal(file *os.File) bool {
	info, err := file.Stat()
	null, _ := os.Stat(os.DevNull) // a nil one is the same as no file
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}
