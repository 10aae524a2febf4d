package change

import (
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/archive"
)

// Count returns a number with its noun, such as "3 lines".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Size returns a number of bytes for people.
func Size(bytes int64) string {
	for _, unit := range []struct {
		name string
		size float64
	}{{" GB", 1e9}, {" MB", 1e6}, {" KB", 1e3}} {
		if float64(bytes) >= unit.size {
			number := strconv.FormatFloat(float64(bytes)/unit.size, 'f', 1, 64)
			return strings.TrimSuffix(number, ".0") + unit.name
		}
	}
	return Count(int(bytes), "byte")
}

// Describe says what was lost, such as "deleted notes.txt (12 lines)".
func Describe(loss archive.Loss) string {
	var text string
	switch loss.Kind {
	case archive.LinesGone:
		text = "dropped uncommitted lines from " + loss.Name
		if loss.Amount > 0 {
			text = "dropped " + Count(loss.Amount, "uncommitted line") + " from " + loss.Name
		}
	case archive.RowsGone:
		text = "removed " + Count(loss.Amount, "row") + " from the database " + loss.Name
	case archive.CommitsGone:
		text = "dropped " + Count(loss.Amount, "unpushed commit") + " of " + loss.Name
	case archive.StashDropped:
		text = "dropped the stash " + strconv.Quote(loss.Name)
	case archive.HistoryGone:
		text = "deleted the repository " + loss.Name
	default:
		amount := Size(loss.Bytes)
		if loss.Amount > 0 {
			amount = Count(loss.Amount, "uncommitted line")
		}
		text = string(loss.Kind) + " " + loss.Name + " (" + amount + ")"
	}
	if loss.IsUnsaved {
		text += ", NOT SAVED"
	}
	return text
}

// DescribeAll says what the first few of some losses are, of which there are more beyond these.
func DescribeAll(losses []archive.Loss, more int) string {
	const shown = 3
	var texts []string
	for _, loss := range losses[:min(len(losses), shown)] {
		texts = append(texts, Describe(loss))
	}
	if more += len(losses) - len(texts); more > 0 {
		texts = append(texts, "and "+strconv.Itoa(more)+" more")
	}
	return strings.Join(texts, "; ")
}

// Told returns those of some losses that call for a notice.
func Told(losses []archive.Loss) []archive.Loss {
	return slices.DeleteFunc(slices.Clone(losses), func(loss archive.Loss) bool { return loss.IsQuiet })
}

// Notice tells of a call's losses, and of the command that takes the call back. It is "" for none.
func Notice(losses []archive.Loss, undo string) string {
	if losses = Told(losses); len(losses) == 0 {
		return ""
	}
	author := "this call "
	if slices.ContainsFunc(losses, func(loss archive.Loss) bool { return loss.IsUncertain }) {
		author = "this call, or another that ran beside it, "
	}
	advice := "Git cannot bring that back. If it was not meant, run: " + undo
	if !slices.ContainsFunc(losses, func(loss archive.Loss) bool { return !loss.IsUnsaved }) {
		advice = "Neither git nor Hookkit has a copy, so only a backup can bring that back."
	}
	return "Hookkit: " + author + DescribeAll(losses, 0) + ".\n" + advice
}
