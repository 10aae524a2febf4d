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
func Encode[T any](record *T) []byte {
	const usualSize = 1024
	return appendValue(make([]byte, 0, usualSize), reflect.ValueOf(record))
}

func appendValue(line []byte, value reflect.Value) []byte {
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
		return appendValue(line, value.Elem())
	case reflect.Slice:
		line = append(line, '[')
		for i := range value.Len() {
			line = append(appendValue(line, value.Index(i)), ',')
		}
		return closed(line, ']')
	case reflect.Struct:
		return appendStruct(line, value)
	default:
		encoded, _ := json.Marshal(value.Interface())
		return append(line, cmp.Or(string(encoded), "null")...)
	}
}

func appendStruct(line []byte, value reflect.Value) []byte {
	if moment, isTime := reflect.TypeAssert[time.Time](value); isTime {
		return append(moment.AppendFormat(append(line, '"'), time.RFC3339Nano), '"')
	}
	line = append(line, '{')
	for i := range value.NumField() {
		if field := value.Field(i); !field.IsZero() && name(value, i) != "" {
			line = append(appendValue(append(gjson.AppendJSONString(line, name(value, i)), ':'), field), ',')
		}
	}
	return closed(line, '}')
}

// name returns a field's key, or "" for a field that is not stored.
func name(record reflect.Value, i int) string {
	field := record.Type().Field(i)
	tagged, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	if tagged == "-" || !field.IsExported() {
		return ""
	}
	return cmp.Or(tagged, field.Name)
}

// closed puts the bracket in the place of the last comma, if there is one.
func closed(line []byte, bracket byte) []byte {
	if line[len(line)-1] == ',' {
		line = line[:len(line)-1]
	}
	return append(line, bracket)
}
