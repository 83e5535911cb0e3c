"""Output for people: charts, tables and HTML, in all of which users' text stays text."""
