"""The guided examination, while it runs."""
