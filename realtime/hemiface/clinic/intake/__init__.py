"""From photos, videos and folders to visits."""
