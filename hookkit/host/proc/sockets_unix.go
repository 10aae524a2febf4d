//go:build unix

package proc

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Sockets lists the TCP and UDP sockets. Except on Linux it asks lsof, for at most timeout.
func Sockets(timeout time.Duration) (Network, error) {
	if runtime.GOOS == "linux" {
		sockets, err := kernelSockets()
		return Network{Sockets: sockets}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	program, _ := exec.LookPath("lsof") // an editor's PATH often lacks macOS's /usr/sbin
	lsof := exec.CommandContext(ctx, cmp.Or(program, "/usr/sbin/lsof"), "-nPw", "-i", "-FpuPnT")
	lsof.WaitDelay = 200 * time.Millisecond
	listing, err := lsof.Output()
	exit := new(exec.ExitError)
	if errors.As(err, &exit) && exit.ExitCode() == 1 && len(exit.Stderr) == 0 {
		err = nil // it found nothing
	} else if err != nil {
		err = fmt.Errorf("lsof: %w", err)
	}
	return Network{Sockets: parseLsof(string(listing)), Partial: os.Geteuid() != 0}, err
}

// kernelSockets reads Linux's tables, and finds each socket's owners by their open descriptors.
func kernelSockets() (sockets []Socket, err error) {
	const own, peer, state, uid, inode, listening = 1, 2, 3, 7, 9, "0A"
	byLink := map[string]int{}
	for _, table := range []string{"tcp", "tcp6", "udp", "udp6"} {
		rows, err := os.ReadFile("/proc/net/" + table)
		isOptional := table != "tcp" && errors.Is(err, fs.ErrNotExist)
		if err != nil && !isOptional {
			return nil, err
		}
		for row := range strings.Lines(string(rows)) {
			// A connection that is closed, or not yet accepted, has no inode and no process.
			if f := strings.Fields(row); len(f) > inode && f[inode] != "0" && f[0] != "sl" {
				socket := Socket{UDP: table[0] == 'u', Listening: f[state] == listening}
				socket.Host, socket.Port = splitAddress(f[own], 16)
				_, socket.PeerPort = splitAddress(f[peer], 16)
				socket.Host = decodeHost(socket.Host)
				socket.UID, _ = strconv.Atoi(f[uid])
				byLink["socket:["+f[inode]+"]"] = len(sockets)
				sockets = append(sockets, socket)
			}
		}
	}
	all, err := pids()
	for _, pid := range all {
		dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
		descriptors, _ := os.ReadDir(dir)
		for _, descriptor := range descriptors {
			link, _ := os.Readlink(dir + descriptor.Name())
			if i, ok := byLink[link]; ok && !slices.Contains(sockets[i].PIDs, pid) {
				sockets[i].PIDs = append(sockets[i].PIDs, pid)
			}
		}
	}
	return sockets, err
}

// decodeHost reads the kernel's form, in which each 32-bit word is in host order. It does without
// net/netip, which would cost every hook time at its start.
func decodeHost(text string) string {
	var groups []string
	for ; len(text) >= 8; text = text[8:] {
		word, _ := strconv.ParseUint(text[:8], 16, 32)
		b := binary.NativeEndian.AppendUint32(nil, uint32(word))
		if isIPv4 := len(text) == 8 && groups == nil; isIPv4 {
			return fmt.Sprintf("%d.%d.%d.%d", b[0], b[1], b[2], b[3])
		}
		groups = append(groups, fmt.Sprintf("%x:%x", b[:2], b[2:]))
	}
	return "[" + strings.Join(groups, ":") + "]"
}

// parseLsof reads lines that each start with the letter of a field.
func parseLsof(listing string) (sockets []Socket) {
	var pid, uid int
	for line := range strings.Lines(listing) {
		field, value, last := line[0], strings.TrimSpace(line[1:]), len(sockets)-1
		switch {
		case field == 'p':
			pid, _ = strconv.Atoi(value)
		case field == 'u':
			uid, _ = strconv.Atoi(value)
		case field == 'P':
			sockets = append(sockets, Socket{UDP: value == "UDP", UID: uid, PIDs: []int{pid}})
		case field == 'n' && last >= 0:
			own, peer, _ := strings.Cut(value, "->")
			sockets[last].Host, sockets[last].Port = splitAddress(own, 10)
			_, sockets[last].PeerPort = splitAddress(peer, 10)
		case field == 'T' && last >= 0 && value == "ST=LISTEN":
			sockets[last].Listening = true
		}
	}
	return sockets
}

func splitAddress(address string, base int) (host string, port int) {
	colon := strings.LastIndexByte(address, ':')
	number, _ := strconv.ParseUint(address[colon+1:], base, 16)
	return address[:max(colon, 0)], int(number)
}
