//go:build !darwin

package blob

// clone leaves it to io.Copy, whose copy_file_range shares blocks on Btrfs, XFS and ZFS.
func clone(_, _ string) bool { return false }
