package acceptance

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

// serve starts a process of a session that alone holds a listener. The end function frees the port.
func serve(bed *testbed.Bed, session string) (port, pid string, end func()) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	bed.Must(err)
	defer func() { bed.Must(listener.Close()) }()
	socket, err := listener.File()
	bed.Must(err)
	defer socket.Close()

	server := exec.Command("cat")
	server.Env, server.ExtraFiles = []string{"CLAUDE_CODE_SESSION_ID=" + session}, []*os.File{socket}
	in, err := server.StdinPipe()
	bed.Must(err)
	out, err := server.StdoutPipe()
	bed.Must(err)
	bed.Must(server.Start())
	end = func() {
		_ = in.Close()
		_ = server.Wait()
	}
	bed.T.Cleanup(end)
	// Its echo shows that it runs, with its own name and environment.
	_, err = fmt.Fprintln(in)
	bed.Must(err)
	_, err = out.Read(make([]byte, 1))
	bed.Must(err)
	_, port, err = net.SplitHostPort(listener.Addr().String())
	bed.Must(err)
	return port, strconv.Itoa(server.Process.Pid), end
}

// TestKillByPort is not parallel, so that no other test's child inherits a listener or takes a freed port.
// Each kill is only data on the guard's stdin.
func TestKillByPort(t *testing.T) {
	bed := testbed.New(t)
	ownPort, ownPID, _ := serve(bed, "s1")
	otherPort, otherPID, endOther := serve(bed, "s2")
	for _, kill := range []string{
		"lsof -ti:PORT | xargs kill -9",
		"kill -9 $(lsof -t -i :PORT)",
		"fuser -k PORT/tcp",
		"npx kill-port PORT",
		"PID=$(lsof -ti tcp:PORT)\nif [ -n \"$PID\" ]; then\n  kill \"$PID\"\nfi",
		`ss -ltnp | grep :PORT | grep -oP 'pid=\K\d+' | xargs kill`,
		`mapfile -t pids < <(lsof -ti:PORT); kill "${pids[@]}"`,
	} {
		t.Log(kill)
		bed.Guard(strings.ReplaceAll(kill, "PORT", ownPort)).Silent()
		bed.Guard(strings.ReplaceAll(kill, "PORT", otherPort)).Want(2, "pid "+otherPID+" (cat)", "port "+otherPort)
	}
	both := "lsof -ti:" + ownPort + "," + otherPort + " | xargs kill"
	bed.Guard(both).Want(2, "pid "+otherPID)

	for _, kill := range []string{"pkill cat", "pkill -9 -f '^cat$'", "killall cat", "kill $(pgrep -x cat)"} {
		bed.Guard(kill).Want(2, "kill "+ownPID).Without(otherPID)
	}
	bed.Guard("pkill vite").Want(2, "No process that this session started")

	endOther()
	bed.Guard(both).Silent()
}
