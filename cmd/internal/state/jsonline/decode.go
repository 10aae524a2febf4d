package jsonline

import (
	"encoding/json"
	"reflect"
	"time"

	"github.com/tidwall/gjson"
)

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
	next, fields := 0, value.NumField()
	source.ForEach(func(key, member gjson.Result) bool {
		for range fields {
			i := next % fields
			next++
			if name, _ := tag(value, i); name == key.Str && name != "" {
				fill(value.Field(i), member)
				break
			}
		}
		return true
	})
}
