"""What is said of a visit, a change or a course, laid out once for terminal, screen and paper."""
