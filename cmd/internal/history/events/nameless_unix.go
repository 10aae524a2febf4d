//go:build unix

package events

import "os"

// namelessFile returns a file that is gone once every process has closed it.
func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "hookkit-notify-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
