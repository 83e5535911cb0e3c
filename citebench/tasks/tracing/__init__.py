"""Source tracing: which of a paper's references did it grow from?"""
