"""An automaton in other tools' formats."""
