package config

// Probe holds what `journeyproof probe` needs to see a site's tools at work.
type Probe struct {
	// The identity to sign in as.
	Identity string `yaml:"identity"`
	// The fixtures to load before each call.
	Fixtures []string `yaml:"fixtures"`
	// A valid input for each tool whose schema's examples do not make one.
	Inputs map[string]JSON `yaml:"inputs" config:"any"`
}
