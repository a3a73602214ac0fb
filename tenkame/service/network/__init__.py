"""How the dashboard is reached: the port, the PC's addresses, and its certificates."""
