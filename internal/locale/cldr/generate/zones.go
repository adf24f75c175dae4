package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/codemode/codemode/internal/locale/cldr"
)

// shortZones are the names that Node takes besides IANA's.
//
//nolint:misspell // one of them looks like a typo
const shortZones = `ACT=Australia/Darwin AET=Australia/Sydney AGT=America/Buenos_Aires ART=Africa/Cairo AST=America/Anchorage
	BET=America/Sao_Paulo BST=Asia/Dhaka CAT=Africa/Maputo CNT=America/St_Johns CST=America/Chicago CTT=Asia/Shanghai EAT=Africa/Nairobi
	ECT=Europe/Paris IET=America/Indianapolis IST=Asia/Calcutta JST=Asia/Tokyo MIT=Pacific/Apia NET=Asia/Yerevan NST=Pacific/Auckland
	PLT=Asia/Karachi PNT=America/Phoenix PRT=America/Puerto_Rico PST=America/Los_Angeles SST=Pacific/Guadalcanal VST=Asia/Saigon`

// writeZones writes each zone's rules under CLDR's name for it, and the table of its other names.
func (s sources) writeZones(to output, zoneinfo string) {
	zones := map[string]string{}
	for _, entry := range s["bcp47/timezone"].Get("keyword.u.tz").ForEach {
		names := strings.Fields(entry.Get("_alias").Str)
		if len(names) == 0 || names[0] == "Etc/Unknown" {
			continue
		}
		for _, name := range names {
			zones[strings.ToLower(name)] = names[0]
		}
		to.file("tz/"+names[0], must(os.ReadFile(filepath.Join(zoneinfo, names[0]))))
	}
	for pair := range strings.FieldsSeq(shortZones) {
		name, zone, _ := strings.Cut(pair, "=")
		zones[strings.ToLower(name)] = zone
	}
	to.table("zones", zones)
}

// eachLeaf visits what is no object, with the names that lead to it.
func eachLeaf(o gjson.Result, path string, visit func(path string, leaf gjson.Result)) {
	for name, member := range o.ForEach {
		if member.IsObject() {
			eachLeaf(member, path+name.Str+"/", visit)
		} else {
			visit(path+name.Str, member)
		}
	}
}

func (s sources) zoneNames(l cldr.Locale) map[string]string {
	names := map[string]string{}
	for _, group := range []string{"zone", "metazone"} {
		eachLeaf(s.of(l, "timeZoneNames", "dates.timeZoneNames."+group), "", func(path string, name gjson.Result) {
			if (strings.HasSuffix(path, "/standard") || strings.HasSuffix(path, "/daylight")) && name.Str != "∅∅∅" {
				names[path] = name.Str
			}
		})
	}
	return names
}

func (s sources) metazones() map[string][]cldr.Metazone {
	unix := func(text string) int64 { return must(time.Parse("2006-01-02 15:04", text)).Unix() }
	all := map[string][]cldr.Metazone{}
	eachLeaf(s.supplemental("metaZones", "metaZones.metazoneInfo.timezone"), "", func(zone string, uses gjson.Result) {
		for _, use := range uses.Get("#.usesMetazone").Array() {
			all[zone] = append(all[zone], cldr.Metazone{
				Name: use.Get("_mzone").Str, Summer: use.Get("_dstOffset").Str,
				From: unix(cmp.Or(use.Get("_from").Str, "1970-01-01 00:00")), To: unix(cmp.Or(use.Get("_to").Str, "9999-12-31 23:59")),
			})
		}
	})
	// Until late 1971 Ireland had its summer offset all year, as standard time.
	all["Europe/Dublin"][0].Summer = ""
	// These have kept their summer offset since, which this CLDR does not know of.
	// It would call that standard time, so they are written by their offsets.
	for _, zone := range []string{"America/Vancouver", "America/Edmonton"} {
		if last := &all[zone][len(all[zone])-1]; last.Summer == "" {
			last.To = unix("2026-11-01 08:00")
		}
	}
	return all
}
