package handlers

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

// RemoveItems deletes from an array, and reports whether that emptied it.
func RemoveItems(node *hujson.Value, remove func(*hujson.Value) bool) (emptied bool) {
	if node == nil {
		return false
	}
	array, ok := node.Value.(*hujson.Array)
	return ok && removeFrom(&array.Elements, &array.AfterExtra, remove, func(item *hujson.Value) (_, _ *hujson.Extra) {
		return &item.BeforeExtra, &item.AfterExtra
	})
}

// RemoveMembers deletes from an object, and reports whether that emptied it.
func RemoveMembers(node *hujson.Value, remove func(name string, value *hujson.Value) bool) (emptied bool) {
	if node == nil {
		return false
	}
	object, ok := node.Value.(*hujson.Object)
	return ok && removeFrom(&object.Members, &object.AfterExtra,
		func(member *hujson.ObjectMember) bool { return remove(Decode[string](&member.Name), &member.Value) },
		func(member *hujson.ObjectMember) (_, _ *hujson.Extra) {
			return &member.Name.BeforeExtra, &member.Value.AfterExtra
		})
}

// removeFrom hands the comments around a deleted item on to what follows it.
func removeFrom[T any](
	items *[]T, closing *hujson.Extra, remove func(*T) bool, around func(*T) (before, after *hujson.Extra),
) (emptied bool) {
	if len(*items) == 0 {
		return false
	}
	first, _ := around(&(*items)[0])
	opening := *first
	var kept []T
	var orphans hujson.Extra
	for _, item := range *items {
		before, after := around(&item)
		if remove(&item) {
			orphans = KeepComments(orphans, KeepComments(*before, *after))
			continue
		}
		if len(kept) == 0 && !hasComment(*before) && !hasComment(opening) {
			*before = opening
		}
		*before, orphans = KeepComments(orphans, *before), nil
		kept = append(kept, item)
	}
	if *items, *closing = kept, KeepComments(orphans, *closing); len(kept) > 0 {
		// Space after the last item would be written as a trailing comma.
		_, after := around(&kept[len(kept)-1])
		*closing, *after = KeepComments(*after, *closing), nil
	} else if !hasComment(*closing) {
		*closing = nil
	}
	return len(kept) == 0
}

func hasComment(extra hujson.Extra) bool { return len(bytes.TrimSpace(extra)) > 0 }

// TrailingSpace returns what follows the last comment.
func TrailingSpace(extra hujson.Extra) hujson.Extra {
	return extra[len(bytes.TrimRight(extra, " \t\r\n")):]
}

// KeepComments puts the comments of one gap between values in front of another.
func KeepComments(from, to hujson.Extra) hujson.Extra {
	if !hasComment(from) {
		return to
	}
	if startsLine := bytes.IndexAny(to, "\r\n") == 0; startsLine {
		from = from[:len(from)-len(TrailingSpace(from))]
	}
	return slices.Concat(from, to)
}

// Remove takes handlers out of settings, with the groups and events that held
// nothing else, and reports whether no event is left. The layout of the rest stays.
func Remove(root *hujson.Value, remove func(event string, handler Handler) bool) (emptied bool) {
	return RemoveMembers(root.Find("/hooks"), func(event string, groups *hujson.Value) bool {
		return RemoveItems(groups, func(group *hujson.Value) bool {
			return RemoveItems(group.Find("/hooks"), func(handler *hujson.Value) bool {
				return remove(event, Decode[Handler](handler))
			})
		})
	})
}
