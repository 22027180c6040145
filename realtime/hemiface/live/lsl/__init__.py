"""Lab Streaming Layer, which every live command can publish over."""
