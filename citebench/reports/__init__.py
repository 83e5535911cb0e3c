"""Everything that people read: boards, the site, forecast reports and figures."""
