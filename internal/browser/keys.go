package browser

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
)

// key is a key of a US keyboard.
type key struct {
	name, code, text string
	virtual          int64
}

var modifierBits = map[string]int64{"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}

var namedKeys = []key{
	{"Backspace", "Backspace", "", 8}, {"Tab", "Tab", "", 9}, {"Enter", "Enter", "\r", 13},
	{"Shift", "ShiftLeft", "", 16}, {"Control", "ControlLeft", "", 17}, {"Alt", "AltLeft", "", 18},
	{"Escape", "Escape", "", 27}, {" ", "Space", " ", 32}, {"PageUp", "PageUp", "", 33}, {"PageDown", "PageDown", "", 34},
	{"End", "End", "", 35}, {"Home", "Home", "", 36}, {"ArrowLeft", "ArrowLeft", "", 37}, {"ArrowUp", "ArrowUp", "", 38},
	{"ArrowRight", "ArrowRight", "", 39}, {"ArrowDown", "ArrowDown", "", 40}, {"Insert", "Insert", "", 45},
	{"Delete", "Delete", "", 46}, {"Meta", "MetaLeft", "", 91},
	{";", "Semicolon", ";", 186}, {"=", "Equal", "=", 187}, {",", "Comma", ",", 188}, {"-", "Minus", "-", 189},
	{".", "Period", ".", 190}, {"/", "Slash", "/", 191},
}

var keyAliases = map[string]string{
	"return": "Enter", "\n": "Enter", "\t": "Tab", "esc": "Escape", "space": " ", "del": "Delete", "ctrl": "Control",
	"cmd": "Meta", "command": "Meta", "option": "Alt", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
}

func keyNamed(name string) (key, bool) {
	if alias, ok := keyAliases[strings.ToLower(name)]; ok {
		name = alias
	}
	if character, size := utf8.DecodeRuneInString(name); size == len(name) && size > 0 {
		upper := unicode.ToUpper(character)
		switch {
		case 'A' <= upper && upper <= 'Z':
			return key{name, "Key" + string(upper), name, int64(upper)}, true
		case '0' <= upper && upper <= '9':
			return key{name, "Digit" + name, name, int64(upper)}, true
		case !strings.Contains(" ;=,-./", name):
			return key{name: name, text: name}, true
		}
	} else {
		name = strings.ReplaceAll(name, " ", "")
	}
	if i := slices.IndexFunc(namedKeys, func(k key) bool { return strings.EqualFold(k.name, name) }); i >= 0 {
		return namedKeys[i], true
	}
	upper := strings.ToUpper(name)
	if number, err := strconv.ParseInt(strings.TrimPrefix(upper, "F"), 10, 64); err == nil && upper[0] == 'F' && 1 <= number && number <= 12 {
		return key{upper, upper, "", 111 + number}, true
	}
	return key{}, false
}

// chord reads "Enter" or "Control+A".
func chord(text string) (keys []key, err error) {
	for more, rest := true, text; more; {
		// The first character is a key even if it is a plus.
		first := min(1, len(rest))
		name := rest[:first]
		var tail string
		tail, rest, more = strings.Cut(rest[first:], "+")
		if name += tail; utf8.RuneCountInString(text) > 1 {
			name, rest = strings.TrimSpace(name), strings.TrimSpace(rest)
		}
		k, ok := keyNamed(name)
		if !ok {
			return nil, fmt.Errorf(`%q is not a key; write keys like "Enter", "ArrowDown", "a" or "Control+A"`, text)
		}
		keys = append(keys, k)
	}
	return keys, nil
}

// CheckKey says why Press would not take a text.
func CheckKey(text string) error {
	_, err := chord(text)
	return err
}

// Press presses a key or chord in whatever has the focus.
func (p *Page) Press(ctx context.Context, text string) error {
	if p.context.Dialog() != nil {
		return p.context.DialogInTheWay()
	}
	return p.act(ctx, func() error {
		if err := p.pressAll(ctx, []string{text}); err != nil && !isTransient(err) {
			return err
		}
		_, err := p.sync(ctx, p.main)
		return err
	})
}

// pressAll presses one chord after another: a page may move the focus on each.
func (p *Page) pressAll(ctx context.Context, chords []string) error {
	for _, text := range chords {
		keys, err := chord(text)
		if err != nil {
			return err
		}
		if err := p.dispatched(ctx, p.pressChord(keys)...); err != nil {
			return err
		}
	}
	return nil
}

func (p *Page) pressChord(keys []key) (replies []*Reply[cdp.Empty]) {
	var held int64
	events := make([]input.DispatchKeyEventParams, len(keys))
	for i, k := range keys {
		held |= modifierBits[k.name]
		event := input.DispatchKeyEventParams{Type: "rawKeyDown", Modifiers: held, Key: k.name, Code: k.code, WindowsVirtualKeyCode: k.virtual}
		if shift := modifierBits["Shift"]; len(k.name) == 1 && held != 0 {
			if event.Key = strings.ToLower(k.name); held&shift != 0 {
				event.Key = strings.ToUpper(k.name)
			}
			k.text = event.Key
		}
		if k.text != "" && held&^modifierBits["Shift"] == 0 {
			event.Type, event.Text = "keyDown", k.text
		}
		if runtime.GOOS == "darwin" && held == modifierBits["Meta"] && event.Key == "a" {
			event.Commands = []string{"selectAll"} // on macOS the menu bar handles it, and there is none
		}
		events[i] = event
		replies = append(replies, ignoring(p.session, input.DispatchKeyEvent, event))
	}
	for i, event := range slices.Backward(events) {
		held &^= modifierBits[keys[i].name]
		event.Type, event.Text, event.Modifiers, event.Commands = "keyUp", "", held, nil
		replies = append(replies, ignoring(p.session, input.DispatchKeyEvent, event))
	}
	return replies
}
