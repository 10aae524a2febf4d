//go:build unix

package proc

import (
	"net"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"
)

func TestParseLsof(t *testing.T) {
	got := parseLsof("p7\nu501\nf3\nPTCP\nn[::1]:3000\nTST=LISTEN\nTQR=0\n" +
		"p9\nu0\nf4\nPUDP\nn127.0.0.1:5000->127.0.0.1:53\n")
	want := []Socket{
		{Listening: true, Host: "[::1]", Port: 3000, UID: 501, PIDs: []int{7}},
		{UDP: true, Host: "127.0.0.1", Port: 5000, PeerPort: 53, PIDs: []int{9}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAListenerIsFoundWithItsOwner(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	want := Socket{
		Listening: true, Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port,
		UID: os.Getuid(), PIDs: []int{os.Getpid()},
	}
	network, err := Sockets(time.Minute)
	if !slices.ContainsFunc(network.Sockets, func(s Socket) bool { return reflect.DeepEqual(s, want) }) {
		t.Errorf("%+v is not among %+v: %v", want, network.Sockets, err)
	}
}
