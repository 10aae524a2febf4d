package hookkit

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
)

func (p *program) parseFlags(args []string) {
	if len(args) == 0 && p.Flags == nil {
		return
	}
	flags := flag.NewFlagSet(p.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	version := flags.Bool("version", false, "print the version")
	if p.Flags != nil {
		p.Flags(flags)
	}
	for len(args) > 0 {
		err := flags.Parse(args)
		if errors.Is(err, flag.ErrHelp) {
			p.printHelp(flags)
			os.Exit(0)
		}
		rest := flags.Args()
		if isStuck := err == nil || len(rest) == len(args); isStuck && len(rest) > 0 {
			err, rest = cmp.Or(err, fmt.Errorf("unexpected argument %q", rest[0])), rest[1:]
		}
		if err != nil {
			p.warn(err)
			if p.BadFlag != nil {
				p.BadFlag(err)
			}
		}
		args = rest
	}
	if *version {
		fmt.Println(p.Name, p.Version)
		os.Exit(0)
	}
}

func (p *program) printHelp(flags *flag.FlagSet) {
	fmt.Printf("Usage: %s [flags] < event.json\n\n%s\n\nFlags:\n", p.Name, p.Usage)
	flags.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		fmt.Printf("  %-24s %s\n", "--"+f.Name+" "+value, usage)
	})
}
