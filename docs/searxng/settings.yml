# SearXNG for Footnote, on this machine only. docs/search.md has the command that starts it.
use_default_settings: true

server:
  # The secret key comes from the SEARXNG_SECRET variable.
  # The limiter turns scripts away. Switch it on if others can reach this server.
  limiter: false

search:
  # Without json, SearXNG answers Footnote with 403.
  formats:
    - html
    - json
