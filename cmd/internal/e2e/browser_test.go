//go:build e2e

package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"example.com/hookkit/cmd/internal/testbed"
)

// A browser is one tab of a headless Chromium, driven through the DevTools pipe.
type browser struct {
	*testbed.Bed
	commands *os.File
	replies  *bufio.Reader
	session  string
	sent     int

	loaded   bool
	requests []string // every URL that the tab asked for
	problems []string // exceptions, and what the content security policy refused
}

type devtoolsMessage struct {
	ID            int
	Method        string
	Result, Error json.RawMessage
	Params        json.RawMessage
}

func newBrowser(bed *testbed.Bed) *browser {
	chromium, err := exec.LookPath("chromium")
	bed.Must(err)
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe",
		"--user-data-dir=" + filepath.Join(bed.Root, "chromium"),
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	theirCommands, commands, err := os.Pipe()
	bed.Must(err)
	replies, theirReplies, err := os.Pipe()
	bed.Must(err)
	bed.Must(replies.SetReadDeadline(time.Now().Add(5 * time.Minute)))

	// Debian's chromium is a script that needs the system's tools.
	process := bed.With("PATH=/usr/bin:/bin").Command(chromium, append(flags, "about:blank")...)
	process.ExtraFiles = []*os.File{theirCommands, theirReplies}
	process.Stderr = new(bytes.Buffer) // a pipe, so that Wait outlasts the children that write to the profile
	bed.Must(process.Start())
	_, _ = theirCommands.Close(), theirReplies.Close()
	bed.T.Cleanup(func() {
		_ = commands.Close() // Chromium exits when its pipe closes
		_, _ = process.Wait(), replies.Close()
	})

	b := &browser{Bed: bed, commands: commands, replies: bufio.NewReader(replies)}
	var tab struct{ TargetID, SessionID string }
	b.Must(json.Unmarshal(b.call("Target.createTarget", `{"url":"about:blank"}`), &tab))
	b.Must(json.Unmarshal(b.call("Target.attachToTarget", `{"flatten":true,"targetId":%q}`, tab.TargetID), &tab))
	b.call("Browser.grantPermissions", `{"permissions":["clipboardReadWrite","clipboardSanitizedWrite"]}`)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		b.call(domain+".enable", `{}`)
	}
	b.call("Emulation.setFocusEmulationEnabled", `{"enabled":true}`)
	return b
}

func (b *browser) call(method, params string, values ...any) json.RawMessage {
	b.T.Helper()
	b.sent++
	_, err := fmt.Fprintf(b.commands, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00",
		b.sent, b.session, method, fmt.Sprintf(params, values...))
	b.Must(err)
	for {
		if reply := b.read(); reply.Error != nil {
			b.T.Fatalf("%s: %s", method, reply.Error)
		} else if reply.ID == b.sent {
			return reply.Result
		}
	}
}

func (b *browser) read() (message devtoolsMessage) {
	data, err := b.replies.ReadBytes(0)
	b.Must(err)
	b.Must(json.Unmarshal(data[:len(data)-1], &message))
	switch message.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Network.requestWillBeSent":
		var params struct{ Request struct{ URL string } }
		b.Must(json.Unmarshal(message.Params, &params))
		b.requests = append(b.requests, params.Request.URL)
	case "Log.entryAdded", "Runtime.exceptionThrown":
		b.problems = append(b.problems, string(message.Params))
	}
	return message
}

// open loads a file in a window of that width, with the light or the dark scheme.
func (b *browser) open(path string, width int, scheme string) {
	b.call("Emulation.setDeviceMetricsOverride",
		`{"width":%d,"height":900,"deviceScaleFactor":1,"mobile":%t}`, width, width < 600)
	b.call("Emulation.setEmulatedMedia", `{"features":[{"name":"prefers-color-scheme","value":%q}]}`, scheme)
	b.loaded, b.requests, b.problems = false, nil, nil
	b.call("Page.navigate", `{"url":%q}`, "file://"+path)
	for !b.loaded {
		b.read()
	}
}

// eval returns the value of an expression as text.
func (b *browser) eval(expression string) string {
	b.T.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	b.Must(json.Unmarshal(b.call("Runtime.evaluate", `{"awaitPromise":true,"userGesture":true,"expression":%s}`,
		testbed.JSON("(async () => String(await ("+expression+")))()")), &reply))
	if reply.ExceptionDetails != nil {
		b.T.Fatalf("%s: %s", expression, reply.ExceptionDetails)
	}
	return reply.Result.Value
}

func (b *browser) want(expression, want string) {
	b.T.Helper()
	if got := b.eval(expression); got != want {
		b.T.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// screenshot saves the top of the page in the folder HOOKKIT_SCREENSHOTS, if that is set.
func (b *browser) screenshot(name string) {
	folder := os.Getenv("HOOKKIT_SCREENSHOTS")
	if folder == "" {
		return
	}
	var shot struct{ Data []byte }
	b.Must(json.Unmarshal(b.call("Page.captureScreenshot",
		`{"captureBeyondViewport":true,"clip":{"x":0,"y":0,"scale":1,"width":%s,"height":%s}}`,
		b.eval("innerWidth"), b.eval("Math.min(document.documentElement.scrollHeight, 2400)")), &shot))
	b.Must(os.WriteFile(filepath.Join(folder, name+".png"), shot.Data, 0o600))
}
