package run

import (
	"cmp"
	"runtime/debug"
)

const module = "github.com/journeyproof/journeyproof"

// release is set by the linker in release builds.
var release string

// Version is journeyproof's own, also when it is a library in another program.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		for _, dependency := range append(info.Deps, &info.Main) {
			if dependency.Path == module && dependency.Version != "" {
				return dependency.Version
			}
		}
	}
	return cmp.Or(release, "(devel)")
}
