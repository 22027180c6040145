"""The largest inputs that are read. Each is set above what phones make."""

PHOTO_PIXELS = 250_000_000  # phones reach 200 megapixels
PHOTO_BYTES = 1 << 30
VIDEO_PIXELS = 8192 * 4320  # 8K
VIDEO_BYTES = 1 << 40
VIDEO_HOURS = 48
