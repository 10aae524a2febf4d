package getopt

import "math/bits"

// A Guess decides, for each unlisted option in turn, whether it takes a value. In the zero Guess none does.
type Guess struct {
	greedy   bool
	declined uint64 // by turn, the options that take no value though the guess is greedy
	asked    int
	taken    bool
}

func (g *Guess) takes() bool {
	takes := g.greedy && g.declined>>g.asked&1 == 0
	g.asked, g.taken = g.asked+1, g.taken || takes
	return takes
}

// Readings returns what read makes of a command line under each guess that
// matters. In the first, no unlisted option has a value. In the second all have
// one, and then come the readings with one exception, with two, and so on.
func Readings[R any](read func(*Guess) R) []R {
	const mostGuesses = 48
	var first Guess
	readings := []R{read(&first)}
	if first.asked == 0 {
		return readings
	}
	queue := []uint64{0}
	for i := 0; i < len(queue); i++ { // the queue grows
		guess := Guess{greedy: true, declined: queue[i]}
		if reading := read(&guess); guess.taken {
			readings = append(readings, reading)
		}
		for turn := bits.Len64(queue[i]); turn < guess.asked && len(queue) < mostGuesses; turn++ {
			queue = append(queue, queue[i]|1<<turn)
		}
	}
	return readings
}
