"""The one merging engine, with the arrays that go into it and come out of it."""
