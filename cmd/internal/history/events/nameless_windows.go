package events

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// namelessFile returns a file that is gone once every process has closed it. Windows cannot remove an open one.
func namelessFile() (*os.File, error) {
	name := filepath.Join(os.TempDir(), "hookkit-notify-"+rand.Text())
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
