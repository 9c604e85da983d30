#!/usr/bin/env bash
# Check many live calls at once, as they come from Asterisk's AudioSocket or Twilio's Media Streams. It prints a line of
# JSON whenever an answer changes, and one when a call ends. SIGTERM or Ctrl-C finishes the calls' answers and stops it.
# docs/service.md says how to connect a telephone system.
#
# Usage: steps/serve_calls.sh [options] <index>
# Example: steps/serve_calls.sh --audiosocket 127.0.0.1:9092 --websocket 127.0.0.1:8080 exp/index
export OMP_NUM_THREADS=1 # each of its --nj threads looks at one call
. "$(dirname "$0")/../utils/internal/analyst.sh"
