"""The program itself: it alone knows every use."""
