"""Training the models that ship in models/."""
