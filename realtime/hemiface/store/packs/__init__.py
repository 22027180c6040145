"""Records as one encrypted file: a programme going home, practice coming back, or a backup."""
