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
	for i := range value.NumField() {
		field := value.Field(i)
		if field.IsZero() && !e.keepsZeros {
			continue
		}
		key, isOptional := tag(value, i)
		if isOmitted := isOptional && field.IsZero(); key != "" && !isOmitted {
			line = append(e.appendValue(append(gjson.AppendJSONString(line, key), ':'), field), ',')
		}
	}
	return closed(line, '}')
}

// tag returns a field's key, which is "" for a field that is not stored.
func tag(record reflect.Value, i int) (key string, isOptional bool) {
	field := record.Type().Field(i)
	tagged, _, isOptional := strings.Cut(field.Tag.Get("json"), ",")
	if tagged == "-" || !field.IsExported() {
		return "", false
	}
	return cmp.Or(tagged, field.Name), isOptional
}

// closed puts the bracket in the place of the last comma, if there is one.
func closed(line []byte, bracket byte) []byte {
	if line[len(line)-1] == ',' {
		line = line[:len(line)-1]
	}
	return append(line, bracket)
}
