"""The tasks that cut a corpus at a year and predict the citations that follow."""
