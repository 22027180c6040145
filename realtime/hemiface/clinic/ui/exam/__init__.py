"""The guided examination, and its result."""
