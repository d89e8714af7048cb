//go:build stress

package cli_test

import "testing"

func TestSoundShopRaisesNothingInTwentyRuns(t *testing.T) {
	output, code := runProgram(t, "demo", "--trials", "20", "--json", "--timeout", "30s")
	checkSoundRun(t, output, code)
}
