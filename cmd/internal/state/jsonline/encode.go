// Package jsonline writes and reads the records that hooks append.
//
// Package encoding/json studies each type before it handles a byte, which costs
// a process that handles a few records about a tenth of its whole run.
package jsonline

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Encode returns a struct as one line of JSON, without its zero fields. Each
// field must have a json tag, and be made of strings, ints, bools and times.
func Encode[T any](record *T) []byte {
	const usualSize = 1024
	return appendValue(make([]byte, 0, usualSize), reflect.ValueOf(record))
}

func appendValue(line []byte, value reflect.Value) []byte {
	switch value.Kind() {
	case reflect.String:
		return gjson.AppendJSONString(line, value.String())
	case reflect.Int:
		return strconv.AppendInt(line, value.Int(), 10)
	case reflect.Bool:
		return strconv.AppendBool(line, value.Bool())
	case reflect.Pointer:
		return appendValue(line, value.Elem())
	case reflect.Slice:
		line = append(line, '[')
		for i := range value.Len() {
			line = append(appendValue(line, value.Index(i)), ',')
		}
		return closed(line, ']')
	default:
		return appendStruct(line, value)
	}
}

func appendStruct(line []byte, value reflect.Value) []byte {
	if moment, isTime := reflect.TypeAssert[time.Time](value); isTime {
		return append(moment.AppendFormat(append(line, '"'), time.RFC3339Nano), '"')
	}
	line = append(line, '{')
	for i := range value.NumField() {
		if field := value.Field(i); !field.IsZero() {
			line = append(appendValue(append(gjson.AppendJSONString(line, name(value, i)), ':'), field), ',')
		}
	}
	return closed(line, '}')
}

func name(record reflect.Value, field int) string {
	tagged, _, _ := strings.Cut(record.Type().Field(field).Tag.Get("json"), ",")
	return tagged
}

// closed puts the bracket in the place of the last comma, if there is one.
func closed(line []byte, bracket byte) []byte {
	if line[len(line)-1] == ',' {
		line = line[:len(line)-1]
	}
	return append(line, bracket)
}
