package history

import (
	"bytes"
	"unicode/utf8"

	"github.com/codemode/codemode/internal/diag"
)

// BriefBytes is how much of an input a message shows.
const BriefBytes = 200

// Outline returns an item without its bulk. Of a write's input it keeps the start.
func Outline(item Item) Item {
	meta := item.Meta
	brief := Item{ID: item.ID, Name: item.Name, Status: item.Status, Started: item.Started}
	brief.Meta = ItemMeta{ParentItemID: meta.ParentItemID, Within: meta.Within, Error: meta.Error, MayHaveRun: meta.MayHaveRun, Write: meta.Write, Repeats: meta.Repeats, Usage: meta.Usage}
	if meta.Write != "" {
		brief.Input = bytes.Clone(item.Input[:min(len(item.Input), BriefBytes+utf8.UTFMax)])
	}
	return brief
}

// Brief returns a write as a message shows it.
func Brief(item Item) string {
	return item.Name + "(" + diag.Clip(string(Outline(item).Input), BriefBytes) + ")"
}
