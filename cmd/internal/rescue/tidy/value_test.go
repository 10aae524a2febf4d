package tidy

import (
	"slices"
	"testing"

	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
)

func TestManyVersionsAreThinnedBeforeALastCopyGoes(t *testing.T) {
	const bulky = 1 << 20
	history := func(path string, size int64, count int) (versions []*version) {
		for i := range count {
			e := snapshot.Entry{ID: store.ID{byte(i)}, Size: size}
			versions = append(versions, &version{path: path, entry: e})
		}
		return versions
	}
	database, source, log := history("/gone.db", 50*bulky, 9), history("/gone.c", 99, 9), history("/log", 9, 1)
	appraise(database, nil, bulky, false)
	appraise(source, []store.ID{{5}}, bulky, false)
	appraise(log, nil, bulky, true)
	all := slices.Concat(log, database, source)
	slices.SortStableFunc(all, byValue)
	if want := []*version{source[0], source[5], source[8], database[0], database[8]}; !slices.Equal(all[:5], want) {
		t.Errorf("these stay longest: %+v %+v %+v %+v %+v", all[0], all[1], all[2], all[3], all[4])
	}
	if all[len(all)-1] != log[0] || slices.Index(all, database[4]) > slices.Index(all, database[3]) {
		t.Error("the log does not go first, or the database's versions are not thinned evenly")
	}
}
