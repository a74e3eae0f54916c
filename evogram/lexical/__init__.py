"""From text to the terminals that a search works with: lexers, token classes and brackets."""
