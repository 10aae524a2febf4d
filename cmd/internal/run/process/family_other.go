//go:build !linux && !darwin

package process

func pids() []int { return nil }

func environment(int) []string { return nil }

func becomeReaper() bool { return false }

func collectChildren([]int) {}
