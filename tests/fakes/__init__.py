"""Stand-ins for outside services, as loopback HTTP servers."""
