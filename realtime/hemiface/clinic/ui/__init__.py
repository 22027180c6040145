"""The screens of the clinic."""
