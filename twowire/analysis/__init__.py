"""From the audio of calls to their sides. `call` analyses one call, and `driver` loops over many."""
