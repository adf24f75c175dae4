// Command generate prints the table of package ucd. It asks the Node on PATH,
// so that programs see the same version of Unicode as they do there.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unicode"
)

// binary lists the binary properties of ECMAScript, with their aliases.
const binary = `ASCII ASCII_Hex_Digit AHex Alphabetic Alpha Any Assigned Bidi_Control Bidi_C Bidi_Mirrored Bidi_M
Case_Ignorable CI Cased Changes_When_Casefolded CWCF Changes_When_Casemapped CWCM Changes_When_Lowercased CWL
Changes_When_NFKC_Casefolded CWKCF Changes_When_Titlecased CWT Changes_When_Uppercased CWU Dash
Default_Ignorable_Code_Point DI Deprecated Dep Diacritic Dia Emoji Emoji_Component EComp Emoji_Modifier EMod
Emoji_Modifier_Base EBase Emoji_Presentation EPres Extended_Pictographic ExtPict Extender Ext Grapheme_Base Gr_Base
Grapheme_Extend Gr_Ext Hex_Digit Hex IDS_Binary_Operator IDSB IDS_Trinary_Operator IDST ID_Continue IDC ID_Start IDS
Ideographic Ideo Join_Control Join_C Logical_Order_Exception LOE Lowercase Lower Math Noncharacter_Code_Point NChar
Pattern_Syntax Pat_Syn Pattern_White_Space Pat_WS Quotation_Mark QMark Radical Regional_Indicator RI
Sentence_Terminal STerm Soft_Dotted SD Terminal_Punctuation Term Unified_Ideograph UIdeo Uppercase Upper
Variation_Selector VS White_Space WSpace space XID_Continue XIDC XID_Start XIDS`

// newScripts are those that Go's tables may lack. Node finds the four-letter codes by trial.
const newScripts = `Beria_Erfe Garay Gurung_Khema Kirat_Rai Ol_Onal Sidetic Sunuwar Tai_Yo Todhri Tolong_Siki Tulu_Tigalari Unknown`

const program = `
const known = (name) => { try { return RegExp("\\p{" + name + "}", "u") } catch { return false } };
const letters = [..."abcdefghijklmnopqrstuvwxyz"];
for (const a of letters) for (const b of letters) for (const c of letters) for (const d of letters) {
  const code = a.toUpperCase() + b + c + d;
  if (!scripts.includes(code) && known("sc=" + code)) scripts.push(code);
}
const all = Array.from({length: 0x110000}, (_, c) => String.fromCodePoint(c));
const number = (char) => char.codePointAt(0).toString(36);
const word = (text) => [...text].map(number).join(",");
console.log("# Generated from the Unicode Character Database " + process.versions.unicode +
  ", © Unicode, Inc., under the Unicode License v3 (https://www.unicode.org/license.txt). Do not edit.");
const rows = new Map();
for (const name of [...names, ...scripts.flatMap((s) => ["sc=" + s, "scx=" + s])].filter(known)) {
  const pattern = known(name), steps = [];
  for (let c = 0, last = 0; c <= all.length; c++) {
    if ((c < all.length && pattern.test(all[c])) !== (steps.length % 2 === 1)) steps.push((c - last).toString(36)), last = c;
  }
  rows.set(steps.join(), [...rows.get(steps.join()) ?? [], name]);
}
for (const [steps, aliases] of rows) console.log(aliases.join(" ") + ":" + steps);
for (const method of ["toUpperCase", "toLowerCase"]) {
  console.log("@" + method + ":" + all.filter((c) => c[method]() !== c).map((c) => word(c + c[method]())).join(" "));
}
const cased = all.filter((c) => /[\p{Cased}\p{CWCM}]/u.test(c));
for (const [flags, chars] of [["i", cased.filter((c) => c.length === 1)], ["iu", cased]]) {
  const text = chars.join(""), classes = chars.map((c) => text.match(RegExp(c, "g" + flags))).filter((found) => found.length > 1);
  console.log("@" + flags + ":" + [...new Set(classes.map((found) => word(found.join(""))))].join(" "));
}`

func main() {
	names := strings.Fields(binary)
	categories := slices.AppendSeq(slices.Collect(maps.Keys(unicode.Categories)), maps.Keys(unicode.CategoryAliases))
	for _, category := range slices.Sorted(slices.Values(categories)) {
		names = append(names, "gc="+category)
	}
	scripts := slices.AppendSeq(strings.Fields(newScripts), maps.Keys(unicode.Scripts))
	slices.Sort(scripts)
	lists, err := json.Marshal([][]string{names, slices.Compact(scripts)})
	if err != nil {
		log.Fatal(err)
	}
	node := exec.Command("node", "-")
	node.Stdin = strings.NewReader(fmt.Sprintf("const [names, scripts] = %s;%s", lists, program))
	node.Stdout, node.Stderr = os.Stdout, os.Stderr
	if err := node.Run(); err != nil {
		log.Fatal(err)
	}
}
