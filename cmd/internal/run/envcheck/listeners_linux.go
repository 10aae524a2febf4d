package envcheck

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func listeners() ([]string, func(string) []int, error) {
	const address, state, uid, inode, listening = 1, 3, 7, 9, "0A"
	var addresses []string
	sockets := map[string]string{}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, err := os.ReadFile(table)
		if err != nil && (!errors.Is(err, fs.ErrNotExist) || table == "/proc/net/tcp") {
			return nil, nil, err
		}
		for line := range strings.Lines(string(data)) {
			row := strings.Fields(line)
			if len(row) > inode && row[state] == listening && row[uid] == strconv.Itoa(os.Getuid()) {
				name := decodeAddress(row[address])
				addresses, sockets[name] = append(addresses, name), "socket:["+row[inode]+"]"
			}
		}
	}
	return addresses, func(name string) []int { return holders(sockets[name]) }, nil
}

// decodeAddress reads the kernel's form, in which each 32-bit word of the address is in host order.
func decodeAddress(text string) string {
	host, portText, _ := strings.Cut(text, ":")
	var raw []byte
	for ; len(host) >= 8; host = host[8:] {
		word, _ := strconv.ParseUint(host[:8], 16, 32)
		raw = binary.NativeEndian.AppendUint32(raw, uint32(word))
	}
	ip, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(ip, uint16(port)).String()
}

func holders(socket string) (pids []int) {
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); target == socket {
			pid, _ := strconv.Atoi(strings.Split(descriptor, "/")[2])
			pids = append(pids, pid)
		}
	}
	return pids
}

// carriesRun recognises a daemon that has left its run's process tree, by the variable that it inherited.
func carriesRun(pid int, run string) bool {
	environment, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return run != "" && bytes.Contains(environment, []byte("/"+run+"\x00"))
}
