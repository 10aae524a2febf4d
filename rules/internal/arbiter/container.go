package arbiter

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// elsewhere objects to a command that runs neither here nor, using none of its variables, in a running container.
func elsewhere(cmd *word.Command) error {
	isVariable := func(hole *word.Hole) bool { return hole.Kind != word.Number && len(hole.From) == 0 }
	switch {
	case cmd.Remote == nil:
		return nil
	case !cmd.Remote.Running:
		return errors.New("it runs on another machine")
	case slices.ContainsFunc(word.Join("", append([]word.Word{cmd.Stdin}, cmd.Args...)...).Holes, isVariable):
		return errors.New("it could show the container's environment")
	}
	return nil
}

// readInContainer judges a read by the path alone, since a container's files cannot be listed from here.
func readInContainer(e effect.Effect) error {
	name := path.Clean(e.Command.Path(e.File).Text)
	isLog := path.Ext(name) == ".log" && !strings.Contains(path.Dir(name), "*")
	switch {
	case !e.File.Known():
		return fmt.Errorf("the path %s is unknown", e.File)
	case e.Kind == effect.Look:
		return nil
	case isContainerSecret(name), e.File.Wild() && !isLog:
		return fmt.Errorf("%s could be a secret of the container", e.File)
	case e.Recursive && maySearchSecrets(e.Walk):
		return fmt.Errorf("the files below %s in the container cannot be checked for secrets", e.File)
	}
	return nil
}

func isContainerSecret(name string) bool {
	return secret.IsFile(name, path.Dir(name)) || secret.IsDir(name) || path.Base(name) == "environ" ||
		strings.Contains(strings.ToLower(name), "secret")
}

// maySearchSecrets reports whether a walk goes into folders, with no filter that leaves out the usual secrets.
func maySearchSecrets(walk *effect.Walk) bool {
	if walk == nil || walk.Skips == nil {
		return true
	}
	samples := []string{".env", ".env.local", "environ", "token", "id_rsa", "tls.key", "key.pem", "credentials.json"}
	isRead := func(name string) bool { return !walk.Skips(name, false) }
	return !walk.Skips("app", true) && slices.ContainsFunc(samples, isRead)
}
