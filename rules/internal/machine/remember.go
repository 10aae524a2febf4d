package machine

import "io/fs"

// Remembering returns facts that ask about each file once, for resolving many paths that share their folders.
func Remembering(facts Facts) Facts { return remembering{facts, map[string]lstatResult{}} }

type remembering struct {
	Facts
	known map[string]lstatResult
}

type lstatResult struct {
	info fs.FileInfo
	err  error
}

func (r remembering) Lstat(path string) (fs.FileInfo, error) {
	result, isKnown := r.known[path]
	if !isKnown {
		result.info, result.err = r.Facts.Lstat(path)
		r.known[path] = result
	}
	return result.info, result.err
}
