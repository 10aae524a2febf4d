version: "2"

run:
  build-tags: [e2e, bench]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, gocyclo, intrange, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    gocyclo:
      min-complexity: 30
    errcheck:
      # Closing a file that was only read cannot lose anything.
      exclude-functions: ["(*os.File).Close", "(io.ReadCloser).Close", "(io/fs.File).Close", "(*go.etcd.io/bbolt.DB).Close", "os.RemoveAll"]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
