"""The rules of docs/behaviours.md. A test's name starts with the rules that it checks."""
