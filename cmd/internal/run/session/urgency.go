package session

import "cmp"

// NeedsPerson reports whether the instance cannot go on without an answer.
func (v View) NeedsPerson() bool { return v.Request != nil }

// Active is Live, but also covers a turn in progress whose client's pid is not known.
func (v View) Active() bool { return v.Live || v.Status.Unfinished() }

// ByUrgency puts first those that need a person, by how long they have waited, and then the newest.
func ByUrgency(a, b View) int {
	switch {
	case a.NeedsPerson() && b.NeedsPerson():
		return cmp.Or(a.Request.Since.Compare(b.Request.Since), cmp.Compare(a.Instance, b.Instance))
	case a.NeedsPerson():
		return -1
	case b.NeedsPerson():
		return 1
	}
	return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), cmp.Compare(a.Instance, b.Instance))
}
