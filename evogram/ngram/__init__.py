"""A chain of phrases: the grammar for a language, such as a natural one, that has no exact one."""
