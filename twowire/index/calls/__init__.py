"""Keeping up with folders of calls: their files, their metadata, and their stored analyses."""
