"""The product judged on real faces, through its commands."""
