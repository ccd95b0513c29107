"""How traffic and safety measures move together, and how much of that survives their autocorrelation."""
