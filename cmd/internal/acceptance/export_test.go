package acceptance

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	collogs "go.opentelemetry.io/proto/slim/otlp/collector/logs/v1"
	"google.golang.org/protobuf/proto"

	"example.com/hookkit/cmd/internal/testbed"
)

// A receiver is a collector on loopback. It keeps each record as one map, with its resource and request.
type receiver struct {
	*httptest.Server
	mutex     sync.Mutex
	records   []map[string]string
	accepts   int // requests until the outage, or negative for none
	refused   int
	objection *collogs.ExportLogsPartialSuccess
}

// newReceiver returns a receiver, and the bed pointed at it.
func newReceiver(bed *testbed.Bed) (*receiver, *testbed.Bed) {
	r := &receiver{accepts: -1}
	r.Server = httptest.NewServer(r)
	bed.T.Cleanup(r.Close)
	return r, bed.With("OTEL_EXPORTER_OTLP_ENDPOINT=" + r.URL)
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var logs collogs.ExportLogsServiceRequest
	if body, err := io.ReadAll(request.Body); err != nil || proto.Unmarshal(body, &logs) != nil || r.accepts == 0 {
		r.refused++
		http.Error(w, "out of order \x1b[2J", http.StatusServiceUnavailable)
		return
	}
	r.accepts--
	for _, resource := range logs.ResourceLogs {
		for _, record := range resource.ScopeLogs[0].LogRecords {
			fields := map[string]string{
				"path": request.URL.Path, "authorization": request.Header.Get("Authorization"),
				"event": record.EventName, "body": record.Body.GetStringValue(), "severity": record.SeverityText,
			}
			for _, attribute := range append(record.Attributes, resource.Resource.Attributes...) {
				fields[attribute.Key] = attribute.Value.GetStringValue()
			}
			r.records = append(r.records, fields)
		}
	}
	if r.objection != nil {
		reply, _ := proto.Marshal(&collogs.ExportLogsServiceResponse{PartialSuccess: r.objection})
		w.Header().Set("Content-Type", "application/x-protobuf")
		_, _ = w.Write(reply)
	}
}

func (r *receiver) locked(action func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	action()
}

func (r *receiver) await(t *testing.T, condition func() bool) {
	t.Helper()
	for met, start := false, time.Now(); !met; time.Sleep(20 * time.Millisecond) {
		if r.locked(func() { met = condition() }); !met && time.Since(start) > time.Minute {
			t.Fatal("the receiver waited in vain")
		}
	}
}

// wantDistinct checks that so many records came, each about another command, and returns them.
func (r *receiver) wantDistinct(t *testing.T, count int) []map[string]string {
	t.Helper()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	commands := map[string]bool{}
	for _, record := range r.records {
		commands[record["hookkit.command"]] = true
	}
	if len(r.records) != count || len(commands) != count {
		t.Fatalf("got %d records of %d commands, want %d", len(r.records), len(commands), count)
	}
	return r.records
}

func TestExportDescribesARecord(t *testing.T) {
	t.Parallel()
	collector, bed := newReceiver(testbed.New(t))
	bed.Hookgen("export").Want(0, "sent 0 records")
	bed.Guard("git push -f", "--instance", "w1").Want(2)
	bed.With("OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20dummy").Hookgen("export", "--json").Want(0, `"sent":1`)
	bed.Run(bed.Event("Stop"), "hook-recorder").Silent()
	bed.With("OTEL_SERVICE_NAME=fleet", "OTEL_RESOURCE_ATTRIBUTES=team=a%20b,host.name=box").Hookgen("export").Want(0)

	hostname, err := os.Hostname()
	bed.Must(err)
	records := collector.wantDistinct(t, 2)
	for i, fields := range []map[string]string{{
		"path": "/v1/logs", "authorization": "Bearer dummy", "service.name": "hookkit", "host.name": hostname,
		"event": "hookkit.block", "severity": "WARN", "body": "block git.force-push git push -f", "session.id": "s1",
		"hookkit.instance": "w1", "hookkit.rule": "git.force-push",
	}, {
		"service.name": "fleet", "host.name": "box", "team": "a b",
		"event": "hookkit.outcome", "severity": "INFO", "hookkit.status": "completed", "prompt.id": "p1",
	}} {
		for key, want := range fields {
			if got := records[i][key]; got != want {
				t.Errorf("record %d: %s is %q, want %q", i, key, got, want)
			}
		}
	}
}

func TestExportSendsTheRestAfterAnOutage(t *testing.T) {
	t.Parallel()
	const count = 1200
	collector, bed := newReceiver(testbed.New(t))
	bed.Write(bed.State("journal.jsonl"), journalOf(count, time.Now(), "c"))
	collector.locked(func() { collector.accepts = 1 })
	bed.Hookgen("export").Want(1, collector.URL, "out of order").Without("\x1b")
	bed.Hookgen("log").Want(0)
	bed.Guard("git push -f").Want(2)
	collector.locked(func() { collector.accepts = -1 })

	var exporters sync.WaitGroup
	for range 3 {
		exporters.Go(func() { bed.Hookgen("export").Want(0) })
	}
	exporters.Wait()
	collector.wantDistinct(t, count+1)

	other, otherBed := newReceiver(bed)
	otherBed.Hookgen("export").Want(0)
	other.wantDistinct(t, count+1)
	bed.Hookgen("export").Want(0, "sent 0 records")
}

func TestExportSendsEachRepeat(t *testing.T) {
	t.Parallel()
	_, bed := newReceiver(testbed.New(t))
	for range 2 {
		bed.Guard("git push -f").Want(2)
		bed.Hookgen("log").Want(0)
		bed.Hookgen("export", "--json").Want(0, `"sent":1`)
	}
}

func TestExportFollowsThroughAnOutage(t *testing.T) {
	t.Parallel()
	collector, bed := newReceiver(testbed.New(t))
	follower := bed.Command("hookgen", "export", "--follow")
	bed.Must(follower.Start())
	t.Cleanup(func() { _ = follower.Process.Kill() })
	bed.Guard("git push -f origin a").Want(2)
	collector.await(t, func() bool { return len(collector.records) > 0 })

	collector.locked(func() { collector.accepts = 0 })
	bed.Guard("git push -f origin b").Want(2)
	collector.await(t, func() bool { return collector.refused > 0 })
	collector.locked(func() { collector.accepts = -1 })
	collector.await(t, func() bool { return len(collector.records) > 1 })

	bed.Must(follower.Process.Signal(syscall.SIGTERM))
	wantExit(t, follower, 0)
	bed.Hookgen("export").Want(0, "sent 0 records")
	collector.wantDistinct(t, 2)
}

func TestExportDoesNotRepeatAPartialSuccess(t *testing.T) {
	t.Parallel()
	collector, bed := newReceiver(testbed.New(t))
	for rejected, command := range []string{"git push -f", "git reset --hard"} {
		objection := &collogs.ExportLogsPartialSuccess{RejectedLogRecords: int64(rejected), ErrorMessage: "too old"}
		collector.locked(func() { collector.objection = objection })
		bed.Guard(command).Want(2)
		bed.Hookgen("export").Want(min(rejected, 1), "too old")
		bed.Hookgen("export").Want(0, "sent 0 records")
	}
	collector.wantDistinct(t, 2)
}

func TestExportTakesNoSignInPageForACollector(t *testing.T) {
	t.Parallel()
	collector, bed := newReceiver(testbed.New(t))
	bed.Guard("git push -f").Want(2)
	for status, code := range map[int]int{http.StatusFound: 1, http.StatusTemporaryRedirect: 0} {
		front := httptest.NewServer(http.RedirectHandler(collector.URL, status))
		t.Cleanup(front.Close)
		bed.With("OTEL_EXPORTER_OTLP_ENDPOINT=" + front.URL).Hookgen("export").Want(code)
	}
	collector.wantDistinct(t, 1)
}

func TestExportRedactsWhatWasStoredInClear(t *testing.T) {
	t.Parallel()
	collector, bed := newReceiver(testbed.New(t))
	bed.Write(bed.State("journal.jsonl"), journalOf(1, time.Now(), "git push -f https://dev:hunter2@example.invalid/r"))
	bed.Hookgen("export").Want(0)
	sent := testbed.JSON(collector.wantDistinct(t, 1))
	if strings.Contains(sent, "hunter2") || !strings.Contains(sent, "git push") {
		t.Errorf("sent %s", sent)
	}
}

func TestExportRefusesBadSettings(t *testing.T) {
	t.Parallel()
	collector, bed := newReceiver(testbed.New(t))
	bed.Guard("git push -f").Want(2)
	for variable, complaint := range map[string]string{
		"OTEL_EXPORTER_OTLP_PROTOCOL=grpc":           "only http/protobuf",
		"OTEL_EXPORTER_OTLP_LOGS_PROTOCOL=http/json": "OTEL_EXPORTER_OTLP_LOGS_PROTOCOL is",
		"OTEL_EXPORTER_OTLP_HEADERS=hunter2":         "OTEL_EXPORTER_OTLP_HEADERS",
		"OTEL_EXPORTER_OTLP_TIMEOUT=soon":            "OTEL_EXPORTER_OTLP_TIMEOUT",
		"OTEL_RESOURCE_ATTRIBUTES=team":              "OTEL_RESOURCE_ATTRIBUTES",
	} {
		bed.With(variable).Hookgen("export").Want(64, complaint).Without("hunter2")
	}
	collector.wantDistinct(t, 0)
	bed.With("OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_LOGS_PROTOCOL=http/protobuf").Hookgen("export").
		Want(0)
	collector.wantDistinct(t, 1)

	marks, _ := filepath.Glob(bed.State("exports/*.json"))
	if len(marks) != 1 {
		t.Fatalf("want one bookmark, got %v", marks)
	}
	bed.Write(marks[0], bed.Read(filepath.Join(testbed.Root(), "fixtures", "formats", "export-v1.json")))
	bed.Hookgen("export").Want(0)
	bed.Write(marks[0], `{"version":2}`)
	bed.Hookgen("export").Want(64, marks[0], "upgrade")
	bed.Write(marks[0], `{"version":`)
	bed.Hookgen("export").Want(70, marks[0], "remove it")
}

// behind points the bed at a proxy, which passes on to the receiver what answer leaves alone.
func behind(r *receiver, bed *testbed.Bed, answer func(w http.ResponseWriter, body string) bool) *testbed.Bed {
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if request.Body = io.NopCloser(bytes.NewReader(body)); !answer(w, string(body)) {
			r.ServeHTTP(w, request)
		}
	}))
	bed.T.Cleanup(front.Close)
	return bed.With("OTEL_EXPORTER_OTLP_ENDPOINT=" + front.URL)
}

func TestExportGoesOnPastWhatIsRefused(t *testing.T) {
	t.Parallel()
	for status, c := range map[int]struct{ sent, refused, again int }{
		http.StatusBadRequest:            {150, 100, 0},
		http.StatusRequestEntityTooLarge: {249, 1, 0},
		http.StatusUnauthorized:          {100, 0, 1},
	} {
		collector, bed := newReceiver(testbed.New(t))
		bed.Write(bed.State("journal.jsonl"), journalOf(250, time.Now(), "command"))
		bed = behind(collector, bed, func(w http.ResponseWriter, body string) bool {
			if strings.Contains(body, "command123") {
				w.WriteHeader(status)
			}
			return strings.Contains(body, "command123")
		})
		bed.Hookgen("export", "--json").Want(1, fmt.Sprintf(`"sent":%d,"refused":%d`, c.sent, c.refused))
		bed.Hookgen("export", "--json").Want(c.again, `"sent":0,"refused":0`)
		collector.wantDistinct(t, c.sent)
	}
}

func TestExportPausesWhenItIsAskedTo(t *testing.T) {
	t.Parallel()
	for after, code := range map[string]int{"1": 0, time.Now().Add(time.Hour).UTC().Format(http.TimeFormat): 1} {
		collector, bed := newReceiver(testbed.New(t))
		var asked atomic.Pointer[time.Time]
		bed = behind(collector, bed, func(w http.ResponseWriter, _ string) bool {
			isFirst := asked.CompareAndSwap(nil, new(time.Now()))
			if isFirst {
				w.Header().Set("Retry-After", after)
				w.WriteHeader(http.StatusTooManyRequests)
			} else if time.Since(*asked.Load()) < time.Second {
				t.Error("the next request came too soon")
			}
			return isFirst
		})
		bed.Guard("git push -f").Want(2)
		bed.Hookgen("export").Want(code)
		bed.Hookgen("export").Want(code, "sent 0 records")
		collector.wantDistinct(t, 1-code)
	}
}

func TestExportTakesOnlyACollectorsAnswerForADelivery(t *testing.T) {
	t.Parallel()
	for page, code := range map[string]int{"<html>Sign in</html>": 1, `{"error":"login"}`: 1, "{}\n": 0} {
		collector, bed := newReceiver(testbed.New(t))
		bed.Guard("git push -f").Want(2)
		bed = behind(collector, bed, func(w http.ResponseWriter, _ string) bool {
			_, err := io.WriteString(w, page)
			return err == nil
		})
		bed.Hookgen("export", "--json").Want(code, fmt.Sprintf(`"sent":%d`, 1-code))
		bed.Hookgen("export").Want(code)
	}
}

func TestExportTrustsTheGivenCertificate(t *testing.T) {
	t.Parallel()
	collector, bed := newReceiver(testbed.New(t))
	secure := httptest.NewTLSServer(collector)
	t.Cleanup(secure.Close)
	bed.Guard("git push -f").Want(2)
	bed = bed.With("OTEL_EXPORTER_OTLP_ENDPOINT=" + secure.URL)
	bed.Hookgen("export").Want(1, "certificate")
	root := bed.Write("~/root.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	bed.With("OTEL_EXPORTER_OTLP_CERTIFICATE=" + root).Hookgen("export").Want(0)
	collector.wantDistinct(t, 1)
}
