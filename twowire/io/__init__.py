"""Audio, archives, lists, RTTM and data directories. Nothing here knows of models."""
