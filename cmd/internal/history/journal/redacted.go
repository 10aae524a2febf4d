package journal

import "example.com/hookkit/cmd/internal/history/redact"

// Redacted returns the record with its secrets hidden. An earlier release knew fewer of
// them, so whatever shows or sends a stored record calls this too.
func (r Record) Redacted() Record {
	r.Reason, r.Shape = redact.About(r.Command, r.Reason, maxText), redact.About(r.Command, r.Shape, maxText)
	r.Command = redact.Text(r.Command, maxText)
	return r
}
