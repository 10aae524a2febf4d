package export

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
)

const (
	generalPrefix = "OTEL_EXPORTER_OTLP_"
	logsPrefix    = generalPrefix + "LOGS_"
	protocol      = "http/protobuf"
)

// setting returns the variable that decides an exporter's option: the one for logs, or else the general one.
func setting(option string) (name, value string) {
	if value := os.Getenv(logsPrefix + option); value != "" {
		return logsPrefix + option, value
	}
	return generalPrefix + option, os.Getenv(generalPrefix + option)
}

// checkProtocol refuses what the SDK would ignore.
func checkProtocol() error {
	name, value := setting("PROTOCOL")
	if value == "" || strings.EqualFold(value, protocol) {
		return nil
	}
	return fmt.Errorf("%s is %q, and export speaks only %s: set %sPROTOCOL=%s, and %sENDPOINT to the collector's "+
		"HTTP address, as in http://localhost:4318/v1/logs", name, value, protocol, logsPrefix, protocol, logsPrefix)
}

// findEndpoint returns the URL that logs go to. The SDK would take localhost for one that is missing or
// malformed, but history goes only where somebody has asked. No error quotes a value, which may hold a password.
func findEndpoint() (string, error) {
	name, value := setting("ENDPOINT")
	if value == "" {
		return "", errors.New("no collector is named: set " + name + ", as in http://localhost:4318")
	}
	given, err := url.Parse(value)
	if err != nil || given.Hostname() == "" || given.Scheme != "http" && given.Scheme != "https" {
		return "", errors.New(name + " is not an http or https URL such as http://localhost:4318")
	}
	if given.User != nil || given.RawQuery != "" {
		const advice = "use " + generalPrefix + "HEADERS"
		return "", errors.New(name + " has a user or a query, which would not be sent: " + advice)
	}
	endpoint := &url.URL{
		Scheme: given.Scheme, Host: strings.ToLower(given.Host), Path: given.Path, RawPath: given.RawPath,
	}
	if !strings.HasPrefix(name, logsPrefix) {
		return strings.TrimSuffix(endpoint.String(), "/") + "/v1/logs", nil
	}
	if endpoint.Path == "" {
		endpoint.Path = "/"
	}
	return endpoint.String(), nil
}
