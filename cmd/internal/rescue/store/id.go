package store

import (
	"crypto/sha1"
	"encoding/hex"
	"hash"
	"io"
	"strconv"
)

// An ID names content. It is the id that git gives a blob, so it also compares with what git has.
type ID [sha1.Size]byte

// Empty is the id of no bytes, which every store has.
var Empty = ID{
	0xe6, 0x9d, 0xe2, 0x9b, 0xb2, 0xd1, 0xd6, 0x43, 0x4b, 0x8b,
	0x29, 0xae, 0x77, 0x5a, 0xd8, 0xc2, 0xe4, 0x8c, 0x53, 0x91,
}

// Sum returns the id of the content that some pieces make up.
func Sum(pieces ...[]byte) ID {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	digest := NewHash(int64(size))
	for _, piece := range pieces {
		_, _ = digest.Write(piece)
	}
	return ID(digest.Sum(nil))
}

// NewHash returns the hash whose sum, after size bytes, is their id.
func NewHash(size int64) hash.Hash {
	digest := sha1.New()
	_, _ = io.WriteString(digest, "blob "+strconv.FormatInt(size, 10)+"\x00")
	return digest
}

// ParseID returns the zero id for text that is none.
func ParseID(text string) (id ID) {
	if raw, err := hex.DecodeString(text); err == nil && len(raw) == len(id) {
		copy(id[:], raw)
	}
	return id
}

// IsZero reports whether the id names nothing.
func (id ID) IsZero() bool { return id == ID{} }

// String returns the id in hexadecimal, and "" for the zero id.
func (id ID) String() string {
	if id.IsZero() {
		return ""
	}
	return hex.EncodeToString(id[:])
}
