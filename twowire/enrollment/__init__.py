"""Finding the speaker that several calls share."""
