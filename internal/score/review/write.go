package review

import (
	"io"

	"gopkg.in/yaml.v3"
)

// File is the name of an assessment's review within its bundle.
const File = "review.yaml"

// Write writes the review as a file that Read takes.
func (r *Review) Write(w io.Writer) error {
	if r.Labelled == ByModel {
		if _, err := io.WriteString(w, "# Model-labelled and uncalibrated. `journeyproof calibrate` compares it with another grader's review.\n"); err != nil {
			return err
		}
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(r); err != nil {
		return err
	}
	return encoder.Close()
}
