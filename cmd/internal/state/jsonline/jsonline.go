// Package jsonline writes and reads the records that hooks append.
//
// Package encoding/json studies each type before it handles a byte, which costs
// a process that handles a few records about a tenth of its whole run.
package jsonline

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// Encode returns a struct as one line of JSON, without its zero fields. What is not made of strings, ints, bools
// and times is left to encoding/json, and is null when JSON cannot hold it.
func Encode[T any](record *T) []byte { return encoder{}.encode(reflect.ValueOf(record)) }

// EncodeForOthers is [Encode] for a record that other programs read. It keeps each zero field whose tag has no option.
func EncodeForOthers[T any](record *T) []byte {
	return encoder{keepsZeros: true}.encode(reflect.ValueOf(record))
}

type encoder struct{ keepsZeros bool }

func (e encoder) encode(record reflect.Value) []byte {
	const usualSize = 1024
	return e.appendValue(make([]byte, 0, usualSize), record)
}

func (e encoder) appendValue(line []byte, value reflect.Value) []byte {
	switch value.Kind() {
	case reflect.String:
		return gjson.AppendJSONString(line, value.String())
	case reflect.Int, reflect.Int64:
		return strconv.AppendInt(line, value.Int(), 10)
	case reflect.Bool:
		return strconv.AppendBool(line, value.Bool())
	case reflect.Pointer:
		if value.IsNil() {
			return append(line, "null"...)
		}
		return e.appendValue(line, value.Elem())
	case reflect.Slice:
		if raw, isRaw := reflect.TypeAssert[json.RawMessage](value); isRaw {
			return append(line, raw...)
		}
		line = append(line, '[')
		for i := range value.Len() {
			line = append(e.appendValue(line, value.Index(i)), ',')
		}
		return closed(line, ']')
	case reflect.Struct:
		return e.appendStruct(line, value)
	default:
		encoded, _ := json.Marshal(value.Interface())
		return append(line, cmp.Or(string(encoded), "null")...)
	}
}

func (e encoder) appendStruct(line []byte, value reflect.Value) []byte {
	if moment, isTime := reflect.TypeAssert[time.Time](value); isTime {
		return append(moment.AppendFormat(append(line, '"'), time.RFC3339Nano), '"')
	}
	line = append(line, '{')
	for i, m := range membersOf(value.Type()) {
		field, isKept := value.Field(i), e.keepsZeros && !m.isOptional
		if m.key != "" && (isKept || !field.IsZero()) {
			line = append(e.appendValue(append(gjson.AppendJSONString(line, m.key), ':'), field), ',')
		}
	}
	return closed(line, '}')
}

// A member is how a field is stored. Its key is "" if it is not.
type member struct {
	key        string
	isOptional bool
}

var members sync.Map // of each struct type that has been met

func membersOf(record reflect.Type) []member {
	if known, isKnown := members.Load(record); isKnown {
		return known.([]member) //nolint:forcetypeassert // nothing else is stored
	}
	found := make([]member, record.NumField())
	for i := range found {
		field := record.Field(i)
		if tagged, _, isOptional := strings.Cut(field.Tag.Get("json"), ","); tagged != "-" && field.IsExported() {
			found[i] = member{cmp.Or(tagged, field.Name), isOptional}
		}
	}
	members.Store(record, found)
	return found
}

// closed puts the bracket in the place of the last comma, if there is one.
func closed(line []byte, bracket byte) []byte {
	if line[len(line)-1] == ',' {
		line = line[:len(line)-1]
	}
	return append(line, bracket)
}

// Decode fills a struct from a line, and reports false for one that is torn.
// It skips a member that the struct lacks.
func Decode[T any](line []byte, record *T) bool {
	if !gjson.ValidBytes(line) {
		return false
	}
	fill(reflect.ValueOf(record).Elem(), gjson.ParseBytes(line))
	return true
}

func fill(value reflect.Value, source gjson.Result) {
	if source.Type == gjson.Null {
		return
	}
	switch value.Kind() {
	case reflect.String:
		value.SetString(source.Str)
	case reflect.Int, reflect.Int64:
		value.SetInt(source.Int())
	case reflect.Bool:
		value.SetBool(source.Bool())
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), source)
	case reflect.Slice:
		if value.Type() == reflect.TypeFor[json.RawMessage]() {
			value.SetBytes([]byte(source.Raw))
			return
		}
		items := source.Array()
		value.Set(reflect.MakeSlice(value.Type(), len(items), len(items)))
		for i, item := range items {
			fill(value.Index(i), item)
		}
	case reflect.Struct:
		fillStruct(value, source)
	default:
		_ = json.Unmarshal([]byte(source.Raw), value.Addr().Interface())
	}
}

func fillStruct(value reflect.Value, source gjson.Result) {
	if moment, isTime := reflect.TypeAssert[*time.Time](value.Addr()); isTime {
		*moment, _ = time.Parse(time.RFC3339, source.Str)
		return
	}
	// Members come in the order of the fields, so each search starts where the last one ended.
	next, fields := 0, membersOf(value.Type())
	source.ForEach(func(key, member gjson.Result) bool {
		for range fields {
			i := next % len(fields)
			next++
			if name := fields[i].key; name == key.Str && name != "" {
				fill(value.Field(i), member)
				break
			}
		}
		return true
	})
}
