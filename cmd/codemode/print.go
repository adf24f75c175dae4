package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"

	"github.com/codemode/codemode/internal/printable"
)

func printLine(text string) error {
	_, err := fmt.Println(printable.Text(text))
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

func isTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) }
