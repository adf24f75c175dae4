package parse

import (
	"regexp"
	"slices"
	"strings"
)

var moduleName = regexp.MustCompile("\\b(?:require|import|from)\\s*\\(?\\s*[\"'`](?:node:)?([\\w-]+)")

// moduleCures names the globals that do the job of each module.
var moduleCures = map[string]string{
	"crypto": `For a hash, the standard dialect has Buffer.from(await crypto.subtle.digest("SHA-256", Buffer.from(text))).toString("hex"); ` +
		"crypto.subtle's importKey and sign make an HMAC, and crypto.randomUUID and crypto.getRandomValues are global too.",
	"zlib": `To unzip, the standard dialect has await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text(); ` +
		"CompressionStream does the reverse.",
	"buffer":         "Buffer and Blob are globals of the standard dialect.",
	"util":           "The standard dialect has the globals TextEncoder, TextDecoder and structuredClone; for inspect or isDeepStrictEqual, use JSON.stringify.",
	"string_decoder": "TextDecoder is a global of the standard dialect.",
	"stream":         "ReadableStream and TransformStream are globals of the standard dialect.",
	"url":            "URL and URLSearchParams are globals.",
	"path":           `Work on a path with split("/"); to resolve one, use new URL(relative, "file:///" + from).pathname.`,
	"querystring":    "Use the global URLSearchParams.",
	"timers":         "The large profile has the globals setTimeout and sleep.",
	"perf_hooks":     "Use Date.now(); the large profile has the global performance.now.",
	"uuid":           "The standard dialect has the global crypto.randomUUID.",
}

var moduleTwins = map[string]string{
	"pako": "zlib", "fflate": "zlib", "crypto-js": "crypto", "qs": "querystring",
}

// ModuleCure returns what to write in place of the module, or "".
func ModuleCure(module string) string {
	if twin, ok := moduleTwins[module]; ok {
		module = twin
	}
	return moduleCures[module]
}

// NoModules is the hint for a text that imports or requires something.
func NoModules(text string) string {
	var cures []string
	for _, found := range moduleName.FindAllStringSubmatch(text, 8) {
		if cure := ModuleCure(found[1]); cure != "" && !slices.Contains(cures, cure) {
			cures = append(cures, cure)
		}
	}
	if cures == nil {
		return "There are no modules. " + ThroughTools
	}
	return "There are no modules. " + strings.Join(cures, " ")
}
