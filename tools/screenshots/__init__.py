"""The pictures in docs/images, from the real windows on simulated patients."""
