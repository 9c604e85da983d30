"""Speaker recognition for recordings that mix two people in one channel."""
