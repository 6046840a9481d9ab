"""What pytest needs to know of the stand-in."""
