package transcript

import (
	"os"

	"example.com/hookkit/cmd/internal/state/versioned"
)

type tokenCache struct {
	Version int `json:"version"`
	// Counts maps a transcript to its size and its tokens at that size.
	Counts map[string][2]int64 `json:"counts"`
}

// Tokens returns the tokens of each transcript that exists. It reads only those
// that have grown since the cache was written.
func Tokens(cachePath string, paths []string) map[string]int64 {
	const version, mostCached = 1, 20_000
	cache, _ := versioned.Read[tokenCache](cachePath, version)
	if cache.Version != version || cache.Counts == nil || len(cache.Counts) > mostCached {
		cache = tokenCache{version, map[string][2]int64{}}
	}
	tokens, changed := map[string]int64{}, false
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if cache.Counts[path][0] != info.Size() {
			usage, _ := ReadUsage(path)
			cache.Counts[path], changed = [2]int64{info.Size(), usage.Tokens}, true
		}
		tokens[path] = cache.Counts[path][1]
	}
	if changed {
		_ = versioned.Write(cachePath, version, cache)
	}
	return tokens
}
