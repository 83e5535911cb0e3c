"""Tables and pages for people, in all of which users' text stays text."""
