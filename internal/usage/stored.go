package usage

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
)

// Encode gives the books as they are stored: JSON, compressed.
func (b Books) Encode() ([]byte, error) {
	var stored bytes.Buffer
	zipper := gzip.NewWriter(&stored)
	err := errors.Join(json.NewEncoder(zipper).Encode(b), zipper.Close())
	return stored.Bytes(), err
}

// Decode takes nothing for empty books.
func Decode(stored []byte) (b Books, err error) {
	if len(stored) == 0 {
		return b, nil
	}
	text, err := gzip.NewReader(bytes.NewReader(stored))
	if err == nil {
		err = json.NewDecoder(text).Decode(&b)
	}
	return b, err
}
