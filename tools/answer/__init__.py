"""One-search answers in chat, on the same gather and check as research."""
