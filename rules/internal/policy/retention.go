package policy

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A Retention is how much of the rescues and checkpoints is kept. In a [File], zero means that the key is absent.
type Retention struct {
	Bytes int64
	Age   time.Duration
}

const (
	defaultBytes = 1 << 30
	day          = 24 * time.Hour
	defaultAge   = 7 * day
)

// under returns the retention with a later layer laid over it. Keeping less is loosening.
func (r Retention) under(later Retention, mayLoosen bool) Retention {
	if mayLoosen {
		return Retention{cmp.Or(later.Bytes, r.Bytes), cmp.Or(later.Age, r.Age)}
	}
	return Retention{max(later.Bytes, r.Bytes), max(later.Age, r.Age)}
}

func (r *reader) size(n *node) int64 {
	bytes := parseSize(asSeen(n.text))
	if n.kind == unstable.Integer {
		bytes, _ = strconv.ParseInt(n.text, 0, 64)
	} else if !r.is(n, unstable.String, `a size in quotes, such as "1GiB", or a number of bytes`) {
		return 0
	}
	if bytes <= 0 {
		const want = `a size above zero, such as "1GiB": a number of bytes, or of KB, MB, GB, KiB, MiB or GiB`
		r.problem(n.offset, fmt.Sprintf("%s: %q is not %s", n.key, n.text, want))
	}
	return max(bytes, 0)
}

// parseSize returns 0 for text that is no size.
func parseSize(text string) int64 {
	units := map[string]float64{"": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
	text = strings.TrimSpace(text)
	unit := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	bytes := number * units[strings.TrimSpace(unit)]
	if err != nil || bytes >= math.MaxInt64 {
		return 0
	}
	return int64(bytes)
}

func (r *reader) age(n *node) time.Duration {
	if !r.is(n, unstable.String, `a duration in quotes, such as "7d"`) {
		return 0
	}
	text := r.string(n)
	age, _ := time.ParseDuration(text)
	if count, isDays := strings.CutSuffix(text, "d"); isDays {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			age = time.Duration(days) * day
		}
	}
	if age <= 0 {
		r.problem(n.offset, fmt.Sprintf("%s: %q is not a duration above zero, such as 30m, 8h or 7d", n.key, n.text))
	}
	return max(age, 0)
}
