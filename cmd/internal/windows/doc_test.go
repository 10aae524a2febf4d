// Package windows tests the programs on Windows, which make wine stands in for. They must have
// been built into the folder that HOOKKIT_TEST_BIN names.
package windows
