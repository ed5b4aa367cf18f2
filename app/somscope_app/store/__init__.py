"""The data folder: its token, its lock, its records and their files."""
