"""Writes the portable form as C."""
