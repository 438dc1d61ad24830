"""Pictures, video and stored files. Nothing here needs the compiled module."""
