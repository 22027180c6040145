"""What every use shows with: the widget kit, the monitor, paper and the command line."""
