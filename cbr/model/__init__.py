"""What a base is, as plain Python values: cases, functions, scopes, features and learned trees."""
