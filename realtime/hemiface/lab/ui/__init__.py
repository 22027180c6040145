"""The screens of the laboratory."""
