"""The chat loop's parts: system prompt, routing, repair and trimming."""
