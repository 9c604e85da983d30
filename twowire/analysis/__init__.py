"""From the audio of calls to their sides. `call` hears one call, and `driver` takes any number through it."""
