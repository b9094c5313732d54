"""What runs when a base is loaded: inducing scopes, growing the index, and compiling the kernel's arrays."""
