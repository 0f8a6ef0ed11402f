package array

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// names is a second reading of a text that Parse has taken, which asks about one index and lists none.
func names(text string, index int) bool {
	return slices.ContainsFunc(strings.Split(text, ","), func(part string) bool {
		first, last, step := 0, 0, 1
		if found, _ := fmt.Sscanf(strings.TrimSpace(part), "%d-%d:%d", &first, &last, &step); found < 2 {
			return found == 1 && index == first
		}
		return first <= index && index <= last && (index-first)%step == 0
	})
}

// FuzzIndexes wants just the indexes that a text names, once each and within the limits, and the same again from their own text.
func FuzzIndexes(f *testing.F) {
	for _, seed := range []string{"", "7", "0-99", "1,5, 10-20:2", "9,3-9:3,003", "0-100000", "0-9999999:5000", "5-1", "1-2:0"} {
		f.Add(seed, 9)
	}
	f.Fuzz(func(t *testing.T, text string, probe int) {
		indexes, err := Parse(text)
		if err != nil {
			return
		}
		if _, found := slices.BinarySearch(indexes, probe); found != names(text, probe) {
			t.Errorf("%d is among the indexes: %t", probe, found)
		}
		for i, index := range indexes {
			if i >= MaxIndexes || index > maxIndex || (i > 0 && index <= indexes[i-1]) || (i < 50 && !names(text, index)) {
				t.Fatalf("index number %d is %d", i, index)
			}
		}
		if again, err := Parse(Format(indexes)); err != nil || !slices.Equal(again, indexes) {
			t.Errorf("%q reads back as %v, %v", Format(indexes), again, err)
		}
	})
}
