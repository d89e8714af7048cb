package diag

import "strings"

// Cell keeps text from running as a formula when a spreadsheet opens a CSV file.
func Cell(text string) string {
	text = Printable(text)
	if start := strings.TrimSpace(text); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
		return "'" + text
	}
	return text
}
