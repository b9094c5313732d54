"""Making a base, changing its cases, and packing it."""
