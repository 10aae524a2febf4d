package machine

import (
	"reflect"
	"testing"
)

func TestParseLsof(t *testing.T) {
	got := parseLsof("p7\nf3\nPTCP\nn[::1]:3000\nTST=LISTEN\nTQR=0\np9\nf4\nPUDP\nn127.0.0.1:5000->127.0.0.1:53\n")
	want := []Socket{
		{Listening: true, Port: 3000, PIDs: []int{7}},
		{UDP: true, Port: 5000, PeerPort: 53, PIDs: []int{9}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestParsePsTellsArgumentsFromTheEnvironment(t *testing.T) {
	const plain = "  7 /bin/node a.js\n  9 env ID=a\n"
	got := parsePs(plain, "  7 /bin/node a.js ID=b X=1\n  9 env ID=a X=1\n", []string{"ID"})
	want := []Process{
		{7, "node", "/bin/node a.js", map[string]string{"ID": "b"}}, {9, "env", "env ID=a", map[string]string{}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
