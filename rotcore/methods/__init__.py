"""The ways to find components. Each method has a module, and returns a coder."""
