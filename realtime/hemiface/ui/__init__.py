"""What people see. Only this package imports Qt."""
