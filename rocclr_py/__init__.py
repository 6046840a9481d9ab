"""Write a HIP kernel once, and run it anywhere from Python."""
