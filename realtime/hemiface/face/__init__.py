"""One account of the face: measures, movements, evidence and a grade, from points and times."""
