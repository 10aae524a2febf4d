package export

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A transport notes what the SDK does not tell of an answer, and refuses those that are no
// collector's. A sign-in page would otherwise count as a delivery.
type transport struct {
	*http.Transport
	status     int
	retryAfter time.Time
}

// newClient takes the variables that the SDK applies only to a client of its own.
func newClient() (*http.Client, *transport, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if name, path := setting("CERTIFICATE"); path != "" {
		pem, err := os.ReadFile(path)
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, nil, fmt.Errorf("%s: no certificate can be read from %s", name, path)
		}
	}
	if name, path := setting("CLIENT_CERTIFICATE"); path != "" {
		_, key := setting("CLIENT_KEY")
		pair, err := tls.LoadX509KeyPair(path, key)
		if config.Certificates = append(config.Certificates, pair); err != nil {
			return nil, nil, fmt.Errorf("%s and its key: %w", name, err)
		}
	}
	t := &transport{Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, ForceAttemptHTTP2: true,
	}}
	client := &http.Client{Transport: t, Timeout: 10 * time.Second}
	_, timeout := setting("TIMEOUT") // the SDK reports a bad one
	if milliseconds, err := strconv.Atoi(timeout); err == nil {
		client.Timeout = time.Duration(milliseconds) * time.Millisecond
	}
	return client, t, nil
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodPost {
		return nil, errors.New("the endpoint redirects here without taking the records")
	}
	response, err := t.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	t.status, t.retryAfter = response.StatusCode, parseRetryAfter(response.Header.Get("Retry-After"))
	contentType := strings.ToLower(response.Header.Get("Content-Type"))
	if t.status/100 != 2 || strings.HasPrefix(contentType, "application/x-protobuf") {
		return response, nil
	}
	// Some receivers say yes in other ways than OTLP's.
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<10))
	said := strings.ToLower(string(bytes.Join(bytes.Fields(body), nil)))
	isYes := slices.Contains([]string{"", "ok", "{}", `{"partialsuccess":{}}`}, said)
	if err != nil || !isYes || strings.Contains(contentType, "html") {
		return nil, fmt.Errorf("the answer is %s, and not a collector's; is it a sign-in page?", contentType)
	}
	response.Body = http.NoBody
	return response, nil
}

// parseRetryAfter takes seconds or a date. A mistake in it must not stop the export for good.
func parseRetryAfter(value string) time.Time {
	const longest = 24 * time.Hour
	date, err := http.ParseTime(value)
	delay := time.Until(date)
	if seconds, notNumber := strconv.ParseUint(value, 10, 32); notNumber == nil {
		delay = time.Duration(seconds) * time.Second
	} else if err != nil {
		return time.Time{}
	}
	return time.Now().Add(min(delay, longest))
}
