package proc

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A table says where a row of one of the MIB_*TABLE_OWNER_PID structures has its fields. A port
// follows its address, and the pid ends the row.
type table struct {
	function                          string
	family, class                     uintptr
	rowSize, host, hostSize, port, to int
}

// Sockets lists the TCP and UDP sockets. Windows does not tell whose they are.
func Sockets(time.Duration) (network Network, err error) {
	const allTCP, allUDP = 5, 1
	for _, t := range []table{
		{"GetExtendedTcpTable", windows.AF_INET, allTCP, 24, 4, 4, 8, 16},
		{"GetExtendedTcpTable", windows.AF_INET6, allTCP, 56, 0, 16, 20, 44},
		{"GetExtendedUdpTable", windows.AF_INET, allUDP, 12, 0, 4, 4, 0},
		{"GetExtendedUdpTable", windows.AF_INET6, allUDP, 28, 0, 16, 20, 0},
	} {
		rows, err := t.read()
		if err != nil {
			return network, err
		}
		for row := range slices.Chunk(rows, t.rowSize) {
			host, _ := netip.AddrFromSlice(row[t.host:][:t.hostSize])
			socket := Socket{UDP: t.class == allUDP, UID: os.Getuid(), Host: host.String()}
			socket.Port = int(binary.BigEndian.Uint16(row[t.port:]))
			if !socket.UDP {
				socket.PeerPort = int(binary.BigEndian.Uint16(row[t.to:]))
				socket.Listening = socket.PeerPort == 0
			}
			// A connection that is closed has no process.
			if pid := int(binary.NativeEndian.Uint32(row[t.rowSize-4:])); pid != 0 {
				socket.PIDs = []int{pid}
			} else if socket.PeerPort != 0 {
				continue
			}
			network.Sockets = append(network.Sockets, socket)
		}
	}
	return network, nil
}

func (t table) read() (rows []byte, err error) {
	function := windows.NewLazySystemDLL("iphlpapi.dll").NewProc(t.function)
	for size := uint32(1 << 16); ; {
		data := make([]byte, size)
		code, _, _ := function.Call(
			uintptr(unsafe.Pointer(&data[0])), uintptr(unsafe.Pointer(&size)), 0, t.family, t.class, 0)
		switch err := windows.Errno(code); err {
		case windows.ERROR_SUCCESS:
			return data[4:][:int(binary.NativeEndian.Uint32(data))*t.rowSize], nil
		case windows.ERROR_INSUFFICIENT_BUFFER:
		case windows.ERROR_NOT_SUPPORTED: // as without IPv6
			return nil, nil
		default:
			return nil, fmt.Errorf("%s: %w", t.function, err)
		}
	}
}
