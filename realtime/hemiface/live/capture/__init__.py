"""Pictures from cameras, streams and files, upright and unmirrored."""
