package blob

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestIDsAreGits(t *testing.T) {
	const sha1, sha256 ID = "ce013625030ba8dba906f756967f9e9ca394464a",
		"2cf8d83d9ee29543b34a87727421fdecb7e3f3a183d337639025de576db9ebb4"
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte("hello\n"), 0o600))
	if id, size, err := SumFile(path); id != sha1 || size != 6 || err != nil {
		t.Errorf("SumFile = %s, %d, %v", id, size, err)
	}
	if !sha256.Matches(sha1, path) || !sha1.Matches(sha256, path) {
		t.Error("a file does not match its id of the other kind")
	}
	if sha256.Matches(sha1, path+"-gone") || SumBytes(nil).Matches(sha1, path) || ID("").Matches(sha1, path) {
		t.Error("a file matches other content")
	}
}

func TestContentIsStoredOnceAndDamageIsMended(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	id, err := store.Put([]byte("work"))
	must(t, err)
	if again, _ := store.Put([]byte("work")); again != id || store.Added != 4 {
		t.Errorf("the second copy is %s, and %d bytes were added", again, store.Added)
	}
	must(t, os.Truncate(store.Path(id), 2))
	if data, err := store.Read(id); err == nil {
		t.Errorf("damaged content was read as %q", data)
	}
	_, err = store.Put([]byte("work"))
	must(t, err)
	if data, err := store.Read(id); string(data) != "work" {
		t.Errorf("Read = %q, %v", data, err)
	}
}

func TestSweepSparesTheWantedAndTheRenewed(t *testing.T) {
	store, old := Store{Dir: t.TempDir()}, time.Now().Add(-time.Hour)
	stays := map[string]bool{"wanted": true, "renewed": true, "garbage": false}
	for text := range stays {
		id, err := store.Put([]byte(text))
		must(t, err)
		must(t, os.Chtimes(store.Path(id), old, old))
	}
	store.Renew(SumBytes([]byte("renewed")), 7)
	isWanted := func(id ID) bool { return id == SumBytes([]byte("wanted")) }
	if size := store.Sweep(isWanted, old.Add(time.Minute)); size != 13 {
		t.Errorf("%d bytes stay", size)
	}
	for text, want := range stays {
		if _, err := store.Read(SumBytes([]byte(text))); (err == nil) != want {
			t.Errorf("%s: %v", text, err)
		}
	}
}
