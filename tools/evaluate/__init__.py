"""How accurate the product is."""
