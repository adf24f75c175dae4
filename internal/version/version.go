// Package version tells which codemode this is, from Go's build information.
package version

import (
	"reflect"
	"runtime/debug"
	"strings"
)

type marker struct{}

// String returns this module's version, whether it is the main one or a
// dependency, or "(devel)" if the build recorded none.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Version != "" && strings.HasPrefix(reflect.TypeFor[marker]().PkgPath(), module.Path+"/") {
				return module.Version
			}
		}
	}
	return "(devel)"
}
