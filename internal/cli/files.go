package cli

import (
	"io"
	"math"
	"os"

	"sealift.dev/sealift/internal/document"
)

// readFile reads YAML or JSON, and no more of it than shows that it is too large.
func (a *app) readFile(name string) (string, []byte, error) {
	return a.readUpTo(name, document.MaxBytes+1)
}

// readTable has no limit, since a cloud's whole price list takes gigabytes.
func (a *app) readTable(name string) (string, []byte, error) { return a.readUpTo(name, math.MaxInt64) }

func (a *app) readUpTo(name string, most int64) (string, []byte, error) {
	if name == "-" {
		data, err := io.ReadAll(io.LimitReader(a.In, most))
		return "stdin", data, err
	}
	file, err := os.Open(name)
	if err != nil {
		return name, nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, most))
	return name, data, err
}
