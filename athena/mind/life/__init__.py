"""Her timers, moods and sleep, and the operator's controls over them."""
