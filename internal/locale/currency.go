package locale

import (
	"strings"

	"github.com/codemode/codemode/internal/diag"
)

const noBreakSpace = "\u00A0"

// These facts are from CLDR 48. Any other currency is written by its code, with
// two fraction digits.
const (
	currencySymbols = "AUD=A$ BRL=R$ CAD=CA$ CNY=CN¥ EUR=€ GBP=£ HKD=HK$ ILS=₪ INR=₹ JPY=¥ KRW=₩ MXN=MX$ NZD=NZ$ PHP=₱ " +
		"TWD=NT$ USD=$ VND=₫ XAF=FCFA\u00A0 XCD=EC$ XCG=Cg.\u00A0 XOF=F\u202FCFA\u00A0 XPF=CFPF\u00A0 XXX=¤"
	wholeCurrencies = "ADP AFN ALL BIF BYR CLP COP DJF ESP GNF HUF IDR IQD IRR ISK ITL JPY KMF KPW KRW LAK LBP LUF MGA " +
		"MGF MMK MRO PKR PYG RWF SLL SOS STD SYP TMM TRL UGX UYI VND VUV XAF XOF XPF YER ZMK ZWD"
	threeDigitCurrencies = "BHD JOD KWD LYD OMR TND"
	fourDigitCurrencies  = "CLF UYW"
)

func (f *NumberFormat) readCurrency(r *reader) {
	code, given := r.options["currency"]
	if !given {
		r.fail(Conflict, "Currency code is required with currency style.")
		return
	}
	if len(code) != 3 || strings.Trim(strings.ToUpper(code), "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		r.fail(OutOfRange, "Invalid currency code : %s", diag.Clip(code, 40))
		return
	}
	code = strings.ToUpper(code)
	display := r.choice("currencyDisplay", "symbol narrowSymbol code", "name")
	f.accounting = r.choice("currencySign", "standard accounting", "") == "accounting"
	f.prefix = code + noBreakSpace
	if _, rest, found := strings.Cut(currencySymbols, code+"="); found && display != "code" {
		f.prefix, _, _ = strings.Cut(rest, " ")
	}
	if display == "narrowSymbol" {
		if strings.HasSuffix(f.prefix, noBreakSpace) {
			r.fail(Unsupported, `The option currencyDisplay: "narrowSymbol" is not supported for %s`, code)
		} else if code != "BRL" {
			f.prefix = strings.TrimLeft(f.prefix, "ACEHKMNTXZ")
		}
	}
	if !f.compact {
		f.minFraction = currencyDigits(code)
		f.maxFraction = f.minFraction
	}
}

func currencyDigits(code string) int {
	switch {
	case strings.Contains(wholeCurrencies, code):
		return 0
	case strings.Contains(threeDigitCurrencies, code):
		return 3
	case strings.Contains(fourDigitCurrencies, code):
		return 4
	}
	return 2
}
