package diag

import "testing"

func TestCell(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "shop.test": "shop.test", "a=b; c-d": "a=b; c-d", "日本": "日本",
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1",
		" =1": "' =1", "\u200b=1": "'\u200b=1", "\t=1": "\t'=1", "a;=1": "a;'=1", "a\n=1": "a\n'=1", `a;"=1`: `a;'"=1`,
	} {
		if got := Cell(text); got != want {
			t.Errorf("Cell(%q) = %q, want %q", text, got, want)
		}
	}
}
