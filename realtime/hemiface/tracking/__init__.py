"""From a picture to named points on the face."""
