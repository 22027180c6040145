"""A bed's links to paired stations and to people elsewhere."""
