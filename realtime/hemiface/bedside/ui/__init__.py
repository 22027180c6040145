"""The screens of the bed."""
