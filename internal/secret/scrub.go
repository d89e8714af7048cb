package secret

import (
	"encoding/json"
	"reflect"
	"strings"
)

// Scrub redacts every string and json.RawMessage in the record that pointer
// points to. Named string types and unexported fields are left alone. Slices,
// maps and pointers that hold a secret are replaced by copies, so whatever
// shares them with the record is not touched.
func (v *Vault) Scrub(pointer any) {
	v.mu.RLock()
	empty := len(v.known) == 0
	v.mu.RUnlock()
	if empty {
		return
	}
	record := reflect.ValueOf(pointer).Elem()
	if clean, changed := v.scrubbed(record); changed {
		record.Set(clean)
	}
}

func (v *Vault) scrubbed(value reflect.Value) (reflect.Value, bool) {
	switch value.Type() {
	case reflect.TypeFor[string]():
		if clean := v.Redact(value.String()); clean != value.String() {
			return reflect.ValueOf(clean), true
		}
		return value, false
	case reflect.TypeFor[json.RawMessage]():
		raw := string(value.Bytes())
		if clean := v.redactJSON(raw); clean != raw {
			return reflect.ValueOf(json.RawMessage(clean)), true
		}
		return value, false
	}
	switch value.Kind() {
	case reflect.Interface:
		if !value.IsNil() {
			return v.scrubbed(value.Elem())
		}
	case reflect.Pointer:
		if !value.IsNil() {
			if clean, changed := v.scrubbed(value.Elem()); changed {
				return copyOf(clean).Addr(), true
			}
		}
	case reflect.Struct:
		return v.scrubbedParts(value, value.NumField(), reflect.Value.Field)
	case reflect.Slice, reflect.Array:
		if value.Type().Elem().Kind() != reflect.Uint8 {
			return v.scrubbedParts(value, value.Len(), reflect.Value.Index)
		}
	case reflect.Map:
		return v.scrubbedMap(value)
	}
	return value, false
}

func (v *Vault) scrubbedParts(value reflect.Value, count int, part func(reflect.Value, int) reflect.Value) (reflect.Value, bool) {
	copied := false
	for i := range count {
		old := part(value, i)
		// An embedded struct of an unexported type can still have exported fields.
		if !old.CanInterface() {
			if value.Kind() == reflect.Struct && old.Kind() == reflect.Struct && value.Type().Field(i).Anonymous {
				if !copied {
					value, copied = copyOf(value), true
				}
				v.scrubEmbedded(part(value, i))
			}
			continue
		}
		if clean, changed := v.scrubbed(old); changed {
			if !copied {
				value, copied = copyOf(value), true
			}
			part(value, i).Set(clean)
		}
	}
	return value, copied
}

func (v *Vault) scrubEmbedded(embedded reflect.Value) {
	for field, value := range embedded.Fields() {
		if value.CanSet() {
			v.Scrub(value.Addr().Interface())
		} else if field.Anonymous && value.Kind() == reflect.Struct {
			v.scrubEmbedded(value)
		}
	}
}

func (v *Vault) scrubbedMap(value reflect.Value) (reflect.Value, bool) {
	clean, changed := reflect.MakeMapWithSize(value.Type(), value.Len()), false
	for key, item := range value.Seq2() {
		key, keyChanged := v.scrubbed(key)
		item, itemChanged := v.scrubbed(item)
		clean.SetMapIndex(key, item)
		changed = changed || keyChanged || itemChanged
	}
	return clean, changed
}

func copyOf(value reflect.Value) reflect.Value {
	if value.Kind() == reflect.Slice {
		return reflect.AppendSlice(reflect.MakeSlice(value.Type(), 0, value.Len()), value)
	}
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	return copied
}

// redactJSON works token by token, so that the result is still JSON: a number
// that holds a secret becomes a string.
func (v *Vault) redactJSON(raw string) string {
	spans := v.locate(raw)
	if len(spans) == 0 && !strings.Contains(raw, `\`) {
		return raw
	}
	if !json.Valid([]byte(raw)) {
		return v.Redact(raw)
	}
	var out strings.Builder
	for start := 0; start < len(raw); {
		if strings.IndexByte(punctuation, raw[start]) >= 0 {
			out.WriteByte(raw[start])
			start++
			continue
		}
		end := tokenEnd(raw, start)
		for len(spans) > 0 && spans[0].end <= start {
			spans = spans[1:]
		}
		token := raw[start:end]
		touched := len(spans) > 0 && spans[0].start < end
		switch {
		case touched && (spans[0].start < start || spans[0].end > end):
			// The secret is itself JSON, and this token is a part of it.
			token = quote(spans[0].mark)
		case touched || strings.Contains(token, `\`):
			token = v.redactToken(token)
		}
		out.WriteString(token)
		start = end
	}
	return out.String()
}

const punctuation = "{}[]:, \t\r\n"

func tokenEnd(raw string, start int) int {
	end := start + 1
	if raw[start] != '"' {
		for end < len(raw) && strings.IndexByte(punctuation, raw[end]) < 0 {
			end++
		}
		return end
	}
	for ; raw[end] != '"'; end++ {
		if raw[end] == '\\' {
			end++
		}
	}
	return end + 1
}

func (v *Vault) redactToken(token string) string {
	text := token
	if token[0] == '"' {
		_ = json.Unmarshal([]byte(token), &text) // the whole document is valid
	}
	if clean := v.Redact(text); clean != text {
		return quote(clean)
	}
	return token
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
