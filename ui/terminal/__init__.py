"""The terminal: chat, commands and views of the event stream."""
