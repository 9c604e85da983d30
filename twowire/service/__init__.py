"""Live calls from a telephone system: its protocols, a server that checks the calls, and a client that plays files."""
