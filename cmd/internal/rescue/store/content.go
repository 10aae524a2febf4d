package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/cespare/xxhash/v2"
	"github.com/pierrec/lz4/v4"
	"github.com/restic/chunker"
)

const (
	// smallContent is cut at lines, which spares a hook the chunker's tables and buffer.
	smallContent                = 256 << 10
	shortestChunk, longestChunk = 16 << 10, 128 << 10
	// longestObject bounds what a damaged slot or header can make a reader allocate.
	longestObject = 64 << 20
	// polynomial is irreducible. Changing it would keep new chunks from matching stored ones.
	polynomial = 0x3DA3358B4DC173
)

// Put stores the next size bytes of a reader, unless the context ends first.
func (s *Store) Put(ctx context.Context, r io.Reader, size int64) (ID, error) {
	digest := NewHash(size)
	r = io.TeeReader(&sizedReader{ctx, r, size}, digest)
	var chunks []ID
	var err error
	switch {
	case s.writer == nil:
		_, err = io.Copy(io.Discard, r)
		return ID(digest.Sum(nil)), err
	case size <= smallContent:
		data := make([]byte, size)
		if _, err = io.ReadFull(r, data); err == nil {
			chunks, err = s.putEach(CutAtLines(data), false)
		}
	default:
		chunks, err = s.putChunks(r)
	}
	if err != nil {
		return ID{}, err
	}
	id := ID(digest.Sum(nil))
	return id, s.putList(id, chunks)
}

// A sizedReader fails when its source is shorter than promised, as a file is that has shrunk.
type sizedReader struct {
	ctx    context.Context
	source io.Reader
	rest   int64
}

var errShrunk = errors.New("it changed while it was read")

func (r *sizedReader) Read(buffer []byte) (int, error) {
	if r.rest == 0 {
		return 0, io.EOF
	} else if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(buffer[:min(int64(len(buffer)), r.rest)])
	if r.rest -= int64(n); errors.Is(err, io.EOF) && r.rest > 0 {
		err = errShrunk
	}
	return n, err
}

// CutAtLines cuts text where its lines' hashes say, so that an edit changes one piece.
func CutAtLines(data []byte) (pieces [][]byte) {
	const shortestPiece, linesBeyond = 3 << 10, 64
	start, end := 0, 0
	for line := range bytes.Lines(data) {
		end += len(line)
		isCut := end-start >= shortestPiece && xxhash.Sum64(line)%linesBeyond == 0
		if isCut || end == len(data) {
			pieces, start = append(pieces, data[start:end]), end
		}
	}
	return pieces
}

// PutPieces stores content that the caller has cut, and can read back by [Store.Pieces]. It is for
// what describes other content, so the limit does not stop it.
func (s *Store) PutPieces(pieces [][]byte) (ID, error) {
	ids, err := s.putEach(pieces, true)
	if err != nil {
		return ID{}, err
	} else if len(ids) == 1 {
		return ids[0], nil
	}
	id := Sum(pieces...)
	return id, s.putList(id, ids)
}

func (s *Store) putEach(pieces [][]byte, isVital bool) ([]ID, error) {
	ids := make([]ID, len(pieces))
	for i, piece := range pieces {
		if ids[i] = Sum(piece); s.holds(ids[i], false) {
			continue
		}
		form, payload := raw, piece
		if !isVital { // a tree is mostly hashes
			form, payload = compress(piece)
		}
		if err := s.add(ids[i], form, payload, isVital); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// putChunks cuts on one core while it compresses on another.
func (s *Store) putChunks(r io.Reader) (ids []ID, err error) {
	const inFlight, bitsBeyondShortest = 8, 14
	full, free := make(chan []byte, inFlight), make(chan []byte, inFlight)
	for range inFlight {
		free <- nil
	}
	var readErr error
	go func() {
		defer close(full)
		cutter := chunker.NewWithBoundaries(r, polynomial, shortestChunk, longestChunk)
		cutter.SetAverageBits(bitsBeyondShortest)
		for buffer := range free {
			var chunk chunker.Chunk
			if chunk, readErr = cutter.Next(buffer); readErr != nil {
				return
			}
			full <- chunk.Data
		}
	}()
	for chunk := range full {
		if err != nil {
			continue
		}
		var put []ID
		if put, err = s.putEach([][]byte{chunk}, false); err != nil {
			close(free)
		} else {
			ids = append(ids, put...)
			free <- chunk
		}
	}
	if err == nil && !errors.Is(readErr, io.EOF) {
		err = readErr
	}
	return ids, err
}

// putList stores an id as the sum of its parts. A long list is cut where its ids say, so that the
// next version shares most of it.
func (s *Store) putList(id ID, parts []ID) error {
	const longList, usualSublist = 256, 64
	if len(parts) < 2 {
		return nil
	}
	var payload, sublist []byte
	for i, part := range parts {
		if sublist = append(sublist, part[:]...); len(parts) <= longList {
			payload = sublist
		} else if part[0]%usualSublist == 0 || i == len(parts)-1 {
			subID := Sum([]byte("list\x00"), sublist)
			if err := s.addList(subID, sublist); err != nil {
				return err
			}
			payload, sublist = append(payload, subID[:]...), sublist[:0]
		}
	}
	return s.addList(id, payload)
}

func (s *Store) addList(id ID, payload []byte) error {
	if s.holds(id, true) {
		return nil
	}
	return s.add(id, list, payload, true)
}

func compress(data []byte) (encoding, []byte) {
	// LZ4 gives up where the block does not fit, so what it cannot shrink is stored as it is.
	payload := binary.AppendUvarint(make([]byte, 0, len(data)+binary.MaxVarintLen64), uint64(len(data)))
	header := len(payload)
	n, err := lz4.CompressBlock(data, payload[header:max(header, len(data))], nil)
	if n == 0 || err != nil {
		return raw, data
	}
	return compressed, payload[:header+n]
}

func decompress(payload []byte) ([]byte, error) {
	size, header := binary.Uvarint(payload)
	if header <= 0 || size > longestObject {
		return nil, ErrMissing
	}
	data := make([]byte, size)
	if n, err := lz4.UncompressBlock(payload[header:], data); err != nil || n != len(data) {
		return nil, ErrMissing
	}
	return data, nil
}

func partsOf(payload []byte) []ID {
	parts := make([]ID, 0, len(payload)/len(ID{}))
	for ; len(payload) >= len(ID{}); payload = payload[len(ID{}):] {
		parts = append(parts, ID(payload))
	}
	return parts
}

// deepestList is how far lists nest: content, a sublist, and a chunk that is a small file too.
const deepestList = 3

// Copy writes content out.
func (s *Store) Copy(w io.Writer, id ID) error { return s.copy(w, id, deepestList) }

func (s *Store) copy(w io.Writer, id ID, depth int) error {
	form, data, err := s.object(id)
	switch {
	case err != nil:
	case form == list && depth == 0:
		err = ErrMissing
	case form == list:
		for _, part := range partsOf(data) {
			if err := s.copy(w, part, depth-1); err != nil {
				return err
			}
		}
		return nil
	case form == compressed:
		data, err = decompress(data)
	}
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// Read returns content.
func (s *Store) Read(id ID) ([]byte, error) {
	var data bytes.Buffer
	err := s.Copy(&data, id)
	return data.Bytes(), err
}

// Pieces returns the ids of some runs of the pieces that content was put as, in order.
func (s *Store) Pieces(id ID) ([]ID, error) {
	s.mutex.Lock()
	at, found := s.find(id)
	s.mutex.Unlock()
	if found && at.encoding != list {
		return []ID{id}, nil
	}
	_, payload, err := s.object(id)
	return partsOf(payload), err
}
