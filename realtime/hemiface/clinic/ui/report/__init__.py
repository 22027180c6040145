"""PDF reports. Qt draws them, since it shapes every script and finds a font for it."""
