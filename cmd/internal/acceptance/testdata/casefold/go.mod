module casefold

go 1.26.8

require (
	github.com/hanwen/go-fuse/v2 v2.12.1
	golang.org/x/text v0.44.0
)

require golang.org/x/sys v0.51.0 // indirect
