"""From a speaker's turns in a call to that speaker's vector."""
