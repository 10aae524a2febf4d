package install

import (
	"bytes"
	"maps"
	"slices"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/registration"
	"example.com/hookkit/cmd/internal/terminal"
)

// edit applies a change to settings that have been checked, and keeps all other bytes.
func edit(data []byte, change func(root *hujson.Value)) ([]byte, error) {
	text, hadMark := bytes.CutPrefix(data, []byte(registration.ByteOrderMark))
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	root, err := hujson.Parse(append(bytes.Clone(text), '\n')) // which ends a comment on the last line
	if err != nil {
		return nil, err
	}
	root.AfterExtra = root.AfterExtra[:len(root.AfterExtra)-1]
	change(&root)
	if hadMark {
		return append([]byte(registration.ByteOrderMark), root.Pack()...), nil
	}
	return root.Pack(), nil
}

// addHooks returns the deny entries that were not there before.
func addHooks(root *hujson.Value, template *handlers.Settings) (addedDeny []string) {
	l, present := layoutOf(root), handlers.Decode[handlers.Settings](root)
	for _, event := range slices.Sorted(maps.Keys(template.Hooks)) {
		for _, group := range template.Hooks[event] {
			add(l, l.member(l.member(root, "hooks", &hujson.Object{}, 1), event, &hujson.Array{}, 2), group, 3)
		}
	}
	for _, entry := range template.Permissions.Deny {
		if !slices.Contains(present.Permissions.Deny, entry) {
			add(l, l.member(l.member(root, "permissions", &hujson.Object{}, 1), "deny", &hujson.Array{}, 2), entry, 3)
			addedDeny = append(addedDeny, entry)
		}
	}
	return addedDeny
}

// isInstalled reports whether install would put a handler there. The arbiter on PreToolUse is the user's own doing.
func isInstalled(event string, handler handlers.Handler) bool {
	return handler.Program() != "" && (handler.Program() != handlers.Arbiter || event == "PermissionRequest")
}

// removeHooks also drops the containers that this empties, unless the original had them.
func removeHooks(root *hujson.Value, addedDeny []string, original *hujson.Value) {
	emptied := map[string]bool{"hooks": handlers.Remove(root, isInstalled)}
	wasAdded := func(entry *hujson.Value) bool { return slices.Contains(addedDeny, handlers.Decode[string](entry)) }
	if permissions := root.Find("/permissions"); handlers.RemoveItems(root.Find("/permissions/deny"), wasAdded) {
		emptied["permissions"] = handlers.RemoveMembers(permissions, func(name string, _ *hujson.Value) bool {
			return name == "deny" && original.Find("/permissions/deny") == nil
		})
	}
	handlers.RemoveMembers(root, func(name string, _ *hujson.Value) bool {
		return emptied[name] && original.Find("/"+name) == nil
	})
}

// bindByName makes handlers that find their program on each teammate's PATH.
func bindByName(template *handlers.Settings) {
	template.Each(func(_ string, _ *handlers.Group, handler *handlers.Handler) {
		handler.AllowWait()
		start := terminal.Quote(append([]string{handler.Command}, handler.Args...)...)
		handler.Command, handler.Args = handlers.IfOnPath(handler.Command, start), nil
	})
}
