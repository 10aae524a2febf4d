package transcript

import (
	"fmt"
	"os"

	"example.com/hookkit/cmd/internal/state/versioned"
)

const cacheVersion = 1

type spendCache struct {
	Version  int                `json:"version"`
	Readings map[string]reading `json:"readings"`
}

// A reading is a part's spend when its files had that size.
type reading struct {
	Size int64 `json:"size"`
	Spend
}

// A Meter tells what sessions have spent. It reads only those that have grown since its cache was written.
type Meter struct {
	path    string
	cache   spendCache
	changed bool
}

// NewMeter loads a cache. One that cannot be read is empty.
func NewMeter(cachePath string) *Meter {
	const mostCached = 50_000
	cache, _ := versioned.Read[spendCache](cachePath, cacheVersion)
	if cache.Version != cacheVersion || cache.Readings == nil || len(cache.Readings) > mostCached {
		cache = spendCache{cacheVersion, map[string]reading{}}
	}
	return &Meter{path: cachePath, cache: cache}
}

// Spend adds parts up. A session that never had a prompt has no transcript, and adds nothing.
func (m *Meter) Spend(parts ...Part) Spend {
	tokens, dollars, isCounted, isBilled := int64(0), 0.0, false, true
	for _, part := range parts {
		spend := m.read(part)
		if spend.Tokens == nil {
			continue
		}
		tokens, isCounted = tokens+*spend.Tokens, true
		if spend.CostUSD != nil {
			dollars += *spend.CostUSD
		} else {
			isBilled = false
		}
	}
	switch {
	case !isCounted:
		return Spend{}
	case !isBilled:
		return Spend{Tokens: &tokens}
	}
	return Spend{&tokens, &dollars}
}

func (m *Meter) read(part Part) Spend {
	if info, err := os.Stat(part.Path); err != nil || !info.Mode().IsRegular() {
		return Spend{}
	}
	key, size := fmt.Sprint(part.From.UnixMilli(), part.To.UnixMilli(), part.Path), Size(part.Path)
	if known, isCached := m.cache.Readings[key]; !isCached || known.Size != size {
		m.cache.Readings[key], m.changed = reading{size, readSpend(part)}, true
	}
	return m.cache.Readings[key].Spend
}

// Save writes the cache if it has changed. Losing it costs only time.
func (m *Meter) Save() {
	if m.changed {
		_ = versioned.Write(m.path, cacheVersion, m.cache)
	}
}

// Tokens returns the tokens of each transcript that exists, with those of its subagents.
func Tokens(cachePath string, paths []string) map[string]int64 {
	meter, tokens := NewMeter(cachePath), map[string]int64{}
	defer meter.Save()
	for _, path := range paths {
		if spend := meter.read(Part{Path: path}); spend.Tokens != nil {
			tokens[path] = *spend.Tokens
		}
	}
	return tokens
}
