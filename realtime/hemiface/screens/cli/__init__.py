"""What commands share: options, printing, and running live."""
