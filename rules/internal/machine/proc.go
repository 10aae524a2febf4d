package machine

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// procNetwork reads Linux's tables of sockets, and finds their owners by the descriptors that are open.
func procNetwork(facts Facts) (Network, error) {
	const peer, state, inode, listening = 2, 3, 9, "0A"
	var sockets []Socket
	byLink := map[string]int{}
	for _, table := range []string{"tcp", "tcp6", "udp", "udp6"} {
		rows, err := readProc(facts, "net/"+table)
		if isOptional := table != "tcp" && errors.Is(err, fs.ErrNotExist); err != nil && !isOptional {
			return Network{}, err
		}
		for row := range strings.Lines(rows) {
			// A connection that is closed, or not yet accepted, has no inode and no process.
			if f := strings.Fields(row); len(f) > inode && f[inode] != "0" && f[0] != "sl" {
				byLink["socket:["+f[inode]+"]"] = len(sockets)
				sockets = append(sockets, Socket{
					UDP: table[0] == 'u', Listening: f[state] == listening,
					Port: portOf(f[1], 16), PeerPort: portOf(f[peer], 16),
				})
			}
		}
	}
	pids, err := procPIDs(facts)
	for _, pid := range pids {
		dir := "/proc/" + strconv.Itoa(pid) + "/fd/"
		descriptors, _ := facts.ReadDir(dir)
		for _, descriptor := range descriptors {
			link, _ := facts.Readlink(dir + descriptor.Name())
			if i, ok := byLink[link]; ok && !slices.Contains(sockets[i].PIDs, pid) {
				sockets[i].PIDs = append(sockets[i].PIDs, pid)
			}
		}
	}
	return Network{Sockets: sockets}, err
}

func procProcesses(facts Facts, variables []string) (processes []Process, err error) {
	pids, err := procPIDs(facts)
	for _, pid := range pids {
		read := func(name string) string {
			text, _ := readProc(facts, strconv.Itoa(pid)+"/"+name)
			return text
		}
		processes = append(processes, Process{
			PID: pid, Name: strings.TrimSpace(read("comm")),
			Line:      strings.TrimSpace(strings.ReplaceAll(read("cmdline"), "\x00", " ")),
			Variables: pick(strings.Split(read("environ"), "\x00"), variables),
		})
	}
	return processes, err
}

func procPIDs(facts Facts) (pids []int, err error) {
	entries, err := facts.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

func readProc(facts Facts, name string) (string, error) {
	file, err := facts.Open("/proc/" + name)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(file)
	return string(data), errors.Join(err, file.Close())
}
