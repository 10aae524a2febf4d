package install

import (
	"errors"

	"golang.org/x/sys/windows"
)

func isWriteDenied(path string) bool {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return false
	}
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	const alsoFolders = windows.FILE_FLAG_BACKUP_SEMANTICS
	handle, err := windows.CreateFile(name, windows.FILE_WRITE_DATA, shared, nil,
		windows.OPEN_EXISTING, alsoFolders, 0)
	if err == nil {
		_ = windows.CloseHandle(handle)
	}
	return errors.Is(err, windows.ERROR_ACCESS_DENIED)
}

// isSudoInAnotherHome is never so, since an elevated process is still its user's.
func isSudoInAnotherHome(string) bool { return false }
