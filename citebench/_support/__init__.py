"""Plumbing that is no part of the API: files, archives, HTTP, processes and progress."""
