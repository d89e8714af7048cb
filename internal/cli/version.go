package cli

import "runtime/debug"

// version is what the Go toolchain stamped into this program for our module.
func version() string {
	const module = "github.com/journeyproof/journeyproof"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, candidate := range append(info.Deps, &info.Main) {
			if candidate.Path == module && candidate.Version != "" && candidate.Version != "(devel)" {
				return candidate.Version
			}
		}
	}
	return "devel"
}
