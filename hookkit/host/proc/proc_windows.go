package proc

import (
	"crypto/rand"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A process is an open one that has not ended.
type process struct {
	handle  windows.Handle
	started int64
	basics  windows.PROCESS_BASIC_INFORMATION
}

func open(pid int, access uint32) (p process, isAlive bool) {
	const stillActive = 259
	var err error
	if p.handle, err = windows.OpenProcess(access, false, uint32(pid)); err != nil {
		return p, false
	}
	var created, unused windows.Filetime
	_ = windows.GetProcessTimes(p.handle, &created, &unused, &unused, &unused)
	err = windows.NtQueryInformationProcess(p.handle, windows.ProcessBasicInformation,
		unsafe.Pointer(&p.basics), uint32(unsafe.Sizeof(p.basics)), nil)
	p.started = created.Nanoseconds()
	return p, err == nil && p.basics.ExitStatus == stillActive
}

func (p process) close() { _ = windows.CloseHandle(p.handle) }

// Find reports false for a process that has ended, and for a protected one. A name has no .exe.
func Find(pid int) (Info, bool) {
	p, isAlive := open(pid, windows.PROCESS_QUERY_LIMITED_INFORMATION)
	defer p.close()
	if !isAlive {
		return Info{}, false
	}
	var path [1024]uint16
	size := uint32(len(path))
	_ = windows.QueryFullProcessImageName(p.handle, 0, &path[0], &size)
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(windows.UTF16ToString(path[:]))), ".exe")
	info := Info{ID: ID{PID: pid, Start: strconv.FormatInt(p.started, 10)}, Name: name}
	// An orphan keeps its parent's pid, which a later process may have by now.
	parentPID := int(p.basics.InheritedFromUniqueProcessId)
	parent, isAlive := open(parentPID, windows.PROCESS_QUERY_LIMITED_INFORMATION)
	defer parent.close()
	if isAlive && parent.started <= p.started {
		info.Parent = parentPID
	}
	return info, true
}

// Args returns a process's command line, or nil.
func Args(pid int) []string {
	args, _ := windows.DecomposeCommandLine(readText(pid, func(p *parameters) (uintptr, uintptr) {
		return p.commandLine.address, uintptr(p.commandLine.length)
	}))
	return append([]string(nil), args...)
}

// Environ returns a process's environment, or nil.
func Environ(pid int) []string {
	block := readText(pid, func(p *parameters) (uintptr, uintptr) {
		return p.environment, p.environmentSize
	})
	block, _, _ = strings.Cut(block, "\x00\x00")
	return strings.FieldsFunc(block, func(r rune) bool { return r == 0 })
}

// parameters is RTL_USER_PROCESS_PARAMETERS on 64 bits. The library's has pointers, which would
// show the collector another process's addresses.
type parameters struct {
	_           [0x70]byte
	commandLine struct {
		length  uint16
		address uintptr
	}
	environment     uintptr
	_               [0x3f0 - 0x88]byte
	environmentSize uintptr
}

// readText returns a text from a process's own memory, where Windows keeps how it was started.
func readText(pid int, pick func(*parameters) (address, size uintptr)) string {
	const longest = 1 << 20
	// Security software takes a look into the process that holds the passwords for an attack.
	if info, _ := Find(pid); info.Name == "lsass" {
		return ""
	}
	p, isAlive := open(pid, windows.PROCESS_QUERY_INFORMATION|windows.PROCESS_VM_READ)
	defer p.close()
	read := func(address uintptr, into unsafe.Pointer, size uintptr) bool {
		return windows.ReadProcessMemory(p.handle, address, (*byte)(into), size, nil) == nil
	}
	var address uintptr
	var found parameters
	field := uintptr(unsafe.Pointer(p.basics.PebBaseAddress)) +
		unsafe.Offsetof(windows.PEB{}.ProcessParameters)
	if !isAlive || !read(field, unsafe.Pointer(&address), unsafe.Sizeof(address)) ||
		!read(address, unsafe.Pointer(&found), unsafe.Sizeof(found)) {
		return ""
	}
	address, size := pick(&found)
	text := make([]uint16, min(size, longest)/2)
	if len(text) == 0 || !read(address, unsafe.Pointer(&text[0]), uintptr(2*len(text))) {
		return ""
	}
	return string(utf16.Decode(text))
}

func pids() (found []int, err error) {
	all, size := make([]uint32, 1<<16), uint32(0)
	err = windows.EnumProcesses(all, &size)
	for _, pid := range all[:size/4] {
		found = append(found, int(pid))
	}
	return found, err
}

// EndWithChildren makes a time-out end the program's own children too. They are found by a
// variable, since Git Bash leaves no line of parents.
func EndWithChildren(program *exec.Cmd) {
	family := Family{Mark: "HOOKKIT_FAMILY=" + rand.Text()}
	program.Env = append(program.Environ(), family.Mark)
	program.Cancel = func() error {
		family.End(time.Second)
		return program.Process.Kill()
	}
}
