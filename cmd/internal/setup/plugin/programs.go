package plugin

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/locate"
	"example.com/hookkit/cmd/internal/shell"
)

const (
	// Not bin, since claude.ai refuses a plugin that has one.
	programFolder = "libexec"
	// platforms are those that launcher.sh knows.
	platforms = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"
)

//go:embed launcher.sh
var launcher []byte

// A Build is the four programs for one platform.
type Build struct {
	Platform string // such as linux/amd64
	// paths has the file of each program.
	paths map[string]string
}

func (b Build) isForWindows() bool { return strings.HasPrefix(b.Platform, "windows/") }

// Builds reads each OS/ARCH=DIR. Without any, it returns this machine's programs.
func Builds(texts []string) (builds []Build, err error) {
	if len(texts) == 0 {
		local := Build{runtime.GOOS + "/" + runtime.GOARCH, map[string]string{}}
		for _, program := range handlers.WithHookgen() {
			if local.paths[program], err = locate.Present(program); err != nil {
				return nil, err
			}
		}
		return []Build{local}, nil
	}
	for _, text := range texts {
		platform, dir, _ := strings.Cut(text, "=")
		if dir == "" || !slices.Contains(strings.Fields(platforms), platform) {
			return nil, fmt.Errorf("%q is not OS/ARCH=DIR with one of %s", text, platforms)
		}
		build := Build{platform, map[string]string{}}
		for _, program := range handlers.WithHookgen() {
			build.paths[program] = filepath.Join(dir, build.fileName(program))
		}
		builds = append(builds, build)
	}
	return builds, nil
}

func (b Build) fileName(program string) string {
	system, _, _ := strings.Cut(b.Platform, "/")
	return shell.System{OS: system}.Executable(program)
}

func checkBuilds(builds []Build) error {
	for i, build := range builds {
		for _, earlier := range builds[:i] {
			if earlier.Platform == build.Platform {
				return fmt.Errorf("%s is named twice", build.Platform)
			} else if earlier.isForWindows() && build.isForWindows() {
				return errors.New("a plugin holds one build for Windows; windows/amd64 also runs on arm64")
			}
		}
		for _, program := range handlers.WithHookgen() {
			if info, err := os.Stat(build.paths[program]); err != nil || !info.Mode().IsRegular() {
				return fmt.Errorf("there is no %s for %s at %s", program, build.Platform, build.paths[program])
			}
		}
	}
	return nil
}

// writePrograms puts a lone build where the handlers point, so that a call pays nothing for a
// choice. Among several, a launcher stands there. Windows cannot start that, and adds .exe to the
// name, so its build lies beside it.
func writePrograms(dir string, builds []Build) error {
	for _, program := range handlers.WithHookgen() {
		for _, build := range builds {
			folder := dir
			if len(builds) > 1 && !build.isForWindows() {
				folder = filepath.Join(dir, strings.ReplaceAll(build.Platform, "/", "_"))
			}
			data, err := os.ReadFile(build.paths[program])
			if err != nil {
				return err
			}
			if err := writeFile(filepath.Join(folder, build.fileName(program)), data, 0o755); err != nil {
				return err
			}
		}
		if len(builds) > 1 {
			if err := writeFile(filepath.Join(dir, program), launcher, 0o755); err != nil {
				return err
			}
		}
	}
	return nil
}
