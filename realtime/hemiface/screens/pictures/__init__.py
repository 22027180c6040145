"""A face's picture, with its regions and movement drawn on it."""
