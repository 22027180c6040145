"""The screens of one bed and of a ward."""
