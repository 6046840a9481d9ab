"""How a kernel's threads relate: where they part and meet, and how their values differ."""
