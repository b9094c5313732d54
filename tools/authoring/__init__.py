"""Authoring that needs the search or other people's files as well as a base."""
