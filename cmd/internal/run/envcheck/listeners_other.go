//go:build !linux

package envcheck

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

func listeners() ([]string, func(string) []int, error) {
	user := strconv.Itoa(os.Getuid())
	listing, complaint, err := ask("lsof", "-nPw", "-a", "-u", user, "-iTCP", "-sTCP:LISTEN", "-Fpn")
	// lsof exits 1 when it finds nothing.
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.ExitCode() == 1 && complaint == "" {
		err = nil
	}
	var addresses []string
	holders, pid := map[string][]int{}, 0
	for field := range strings.FieldsSeq(listing) {
		switch field[0] {
		case 'p':
			pid, _ = strconv.Atoi(field[1:])
		case 'n':
			addresses, holders[field[1:]] = append(addresses, field[1:]), append(holders[field[1:]], pid)
		}
	}
	return addresses, func(name string) []int { return holders[name] }, err
}

// carriesRun cannot tell, since another process's environment is not open to read here.
func carriesRun(int, string) bool { return false }
