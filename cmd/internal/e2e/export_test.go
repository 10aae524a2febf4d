//go:build e2e

package e2e

import (
	"bufio"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

// collect runs the Collector's OTLP receiver during an action, and returns the logs of each resource that it got.
func collect(bed *testbed.Bed, address string, action func()) (resources []gjson.Result) {
	bed.T.Helper()
	collector := bed.Command(filepath.Join(os.Getenv("HOOKKIT_CACHE"), "otlp-collector"), address)
	collector.Stderr = os.Stderr
	stdin, err := collector.StdinPipe()
	bed.Must(err)
	defer func() { _ = stdin.Close() }()
	stdout, err := collector.StdoutPipe()
	bed.Must(err)
	bed.Must(collector.Start())
	output := bufio.NewReader(stdout)
	_, err = output.ReadString('\n')
	bed.Must(err)

	action()
	bed.Must(stdin.Close())
	requests, err := io.ReadAll(output)
	bed.Must(err)
	bed.Must(collector.Wait())
	for request := range strings.Lines(string(requests)) {
		resources = append(resources, gjson.Get(request, "resourceLogs").Array()...)
	}
	return resources
}

func TestExportToTheCollectorsReceiver(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	bed := testbed.New(t).With("OTEL_EXPORTER_OTLP_ENDPOINT=http://"+address, "OTEL_EXPORTER_OTLP_COMPRESSION=gzip")
	bed.Must(listener.Close())
	hostname, err := os.Hostname()
	bed.Must(err)

	wantOnly := func(rule string) {
		t.Helper()
		resources := collect(bed, address, func() {
			bed.Hookgen("export").Want(0)
			bed.Hookgen("export").Want(0, "sent 0 records")
		})
		if len(resources) != 1 {
			t.Fatalf("want one request, got %v", resources)
		}
		const record = "scopeLogs.0.logRecords.0."
		for path, want := range map[string]string{
			`resource.attributes.#(key=="host.name").value.stringValue`:    hostname,
			`resource.attributes.#(key=="service.name").value.stringValue`: "hookkit",
			"scopeLogs.0.logRecords.#":                                     "1",
			record + "eventName":                                           "hookkit.block",
			record + `attributes.#(key=="session.id").value.stringValue`:   "s1",
			record + `attributes.#(key=="hookkit.rule").value.stringValue`: rule,
		} {
			if got := resources[0].Get(path).String(); got != want {
				t.Errorf("%s is %q, want %q in %s", path, got, want, resources[0].Raw)
			}
		}
	}
	bed.Guard(forcePush).Want(2)
	wantOnly("git.force-push")

	bed.Guard("git reset --hard").Want(2)
	bed.Hookgen("export").Want(1, "connection refused")
	wantOnly("git.reset-hard")
}
